import { List } from 'lucide-preact';
import type { JSX } from 'preact';
import { Button, FormField } from '../../../lib/ui/components.tsx';
import type { ListedModel } from '../../../plugins/models/contract.ts';
import type { EndpointDraft } from './endpoint-draft.ts';

const compactFormat = new Intl.NumberFormat('en', { notation: 'compact' });

export function ModelField({ draft }: { draft: EndpointDraft }): JSX.Element {
  const { model, baseUrl } = draft.fields.value;
  const models = draft.listedModels.value ?? [];
  return (
    <div class="model-field">
      <FormField label="Model">
        <input
          type="text"
          required
          spellcheck={false}
          autocomplete="off"
          placeholder={models.length > 0 ? 'Choose below, or type to filter' : 'Its id, or list the models'}
          value={model}
          onInput={({ currentTarget }) => draft.chooseModel(currentTarget.value)}
        />
      </FormField>
      <Button icon={List} disabled={baseUrl.trim() === ''} onClick={() => void draft.loadModels()}>
        List models
      </Button>
      {models.length > 0 && (
        <ModelChoices models={models} model={model} onSelect={(id) => draft.chooseModel(id)} />
      )}
    </div>
  );
}

interface ModelChoicesProps {
  readonly models: readonly ListedModel[];
  readonly model: string;
  readonly onSelect: (id: string) => void;
}

/** Radio buttons, so that a list of hundreds is a single tab stop. */
function ModelChoices({ models, model, onSelect }: ModelChoicesProps): JSX.Element {
  const query = model.trim().toLowerCase();
  const hasExactMatch = models.some(({ id }) => id === model);
  const visibleModels = hasExactMatch ? models : models.filter(({ id }) => id.toLowerCase().includes(query));
  if (visibleModels.length === 0)
    return <small class="muted">No listed model matches. The id will be used as typed.</small>;
  return (
    <div class="model-choices" role="radiogroup" aria-label="Listed models">
      {visibleModels.map(({ id, contextTokens }) => (
        <label key={id}>
          <input type="radio" name="listed-model" checked={id === model} onChange={() => onSelect(id)} />
          <span class="truncated spacer">{id}</span>
          {contextTokens && <small class="muted">{compactFormat.format(contextTokens)} context</small>}
        </label>
      ))}
    </div>
  );
}
