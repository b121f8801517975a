import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Button, FormField } from './components.tsx';
import type { AsyncActionState } from './async-action-state.ts';

export interface TextPromptOptions {
  readonly label: string;
  readonly initialValue: string;
  readonly action: string;
  /** Loads values that the user can select instead of typing. */
  readonly loadSuggestions?: () => Promise<readonly string[]>;
  readonly run: (value: string) => Promise<unknown>;
}

/** Prompts for a name or a path. If the action fails, it stays open with the entered value. */
export function TextPrompt({
  question,
  attempts,
  close,
}: {
  question: TextPromptOptions;
  attempts: AsyncActionState;
  close: () => void;
}): JSX.Element {
  const inputRef = useRef<HTMLInputElement>(null);
  const [suggestions, setSuggestions] = useState<readonly string[]>([]);
  useEffect(() => {
    inputRef.current?.select();
    void attempts.runInBackground(async () => setSuggestions((await question.loadSuggestions?.()) ?? []));
  }, [question]);
  const submit = async (): Promise<void> => {
    const value = inputRef.current?.value.trim() ?? '';
    await attempts.run(async () => {
      if (value === '') throw new Error('Type something other than spaces, or press Cancel.');
      await question.run(value);
    });
    if (!attempts.error.value) close();
  };
  const cancel = (): void => {
    attempts.error.value = undefined;
    close();
  };
  return (
    <form
      class="toolbar prompt"
      onKeyDown={({ key }) => key === 'Escape' && cancel()}
      onSubmit={(event) => {
        event.preventDefault();
        void submit();
      }}
    >
      <FormField label={question.label}>
        <input
          key={question}
          ref={inputRef}
          type="text"
          required
          spellcheck={false}
          defaultValue={question.initialValue}
        />
      </FormField>
      {suggestions.length > 0 && (
        <FormField label="Or choose one">
          <select
            value=""
            onChange={({ currentTarget }) =>
              inputRef.current && (inputRef.current.value = currentTarget.value)
            }
          >
            <option value="" hidden>
              Choose…
            </option>
            {suggestions.map((suggestion) => (
              <option key={suggestion}>{suggestion}</option>
            ))}
          </select>
        </FormField>
      )}
      <Button type="submit" variant="primary">
        {question.action}
      </Button>
      <Button onClick={cancel}>Cancel</Button>
    </form>
  );
}
