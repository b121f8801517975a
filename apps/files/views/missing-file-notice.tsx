import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { Button, Notice } from '../../../lib/ui/components.tsx';
import { TextPrompt, type TextPromptOptions } from '../../../lib/ui/prompt.tsx';
import { getBaseName, WORKSPACE_DIRECTORY } from '../../../plugins/storage/contract.ts';
import type { FileBrowser } from '../file-browser.ts';
import type { OpenFileState } from '../open-file.ts';
import { joinUserEnteredName } from '../names.ts';

interface Props {
  readonly browser: FileBrowser;
  readonly file: OpenFileState;
  readonly hasDraft: boolean;
}

export function MissingFileNotice({ browser, file, hasDraft }: Props): JSX.Element {
  const activePrompt = useSignal<TextPromptOptions | undefined>(undefined);
  const promptForName = (): void => {
    activePrompt.value = {
      label: 'Save in the workspace as',
      initialValue: getBaseName(file.path.value),
      action: 'Save',
      run: (name) => file.saveAsNewFile(joinUserEnteredName(WORKSPACE_DIRECTORY, name)),
    };
  };
  if (activePrompt.value)
    return (
      <TextPrompt
        question={activePrompt.value}
        attempts={browser.actionState}
        close={() => (activePrompt.value = undefined)}
      />
    );
  return (
    <div class="banner">
      <Notice tone="warn">
        <span>This file was deleted, or is in the Recycle Bin.{hasDraft && ' Your edits are kept.'}</span>
        {hasDraft && <Button onClick={promptForName}>Save as a new file</Button>}
      </Notice>
    </div>
  );
}
