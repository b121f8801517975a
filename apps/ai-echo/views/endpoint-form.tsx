import { PlugZap } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Button, FormField, Notice } from '../../../lib/ui/components.tsx';
import type { Client, Locality } from '../../../microkernel/index.ts';
import {
  isLoopbackHost,
  PROVIDER_PRESETS,
  PROVIDER_IDS,
  type EndpointInput,
  type Endpoint,
  type ProviderId,
} from '../../../plugins/models/contract.ts';
import { EndpointDraft } from './endpoint-draft.ts';
import { EndpointLimits } from './endpoint-limits.tsx';
import { EndpointOutcome } from './endpoint-outcome.tsx';
import { ExtensionProviderField } from './extension-provider-field.tsx';
import { ModelField } from './model-field.tsx';

interface Props {
  readonly operator: Client;
  readonly endpoint: Endpoint | undefined;
  /** Whether this desktop has the Browser Bridge. */
  readonly hasExtension: boolean;
  readonly onSaved: (endpoint: Endpoint) => void;
  readonly onCancel: () => void;
}

export function EndpointForm({ operator, endpoint, hasExtension, onSaved, onCancel }: Props): JSX.Element {
  const [draft] = useState(() => new EndpointDraft(operator, endpoint));
  useEffect(() => () => draft.cancelTask(), [draft]);
  const formRef = useRef<HTMLFormElement>(null);
  const fields = draft.fields.value;
  const outcome = draft.outcome.value;
  const outcomeElement = outcome && <EndpointOutcome outcome={outcome} onStop={() => draft.cancelTask()} />;

  return (
    <form
      ref={formRef}
      class="endpoint-form"
      aria-label="Model endpoint"
      onSubmit={(event) => {
        event.preventDefault();
        void draft.save(onSaved);
      }}
    >
      {(hasExtension || endpoint?.viaExtension) && (
        <FormField label="Send requests">
          <select
            value={fields.viaExtension ? 'extension' : 'page'}
            onChange={({ currentTarget }) => draft.chooseRoute(currentTarget.value === 'extension')}
          >
            <option value="page">From this page</option>
            <option value="extension">Through the browser extension</option>
          </select>
        </FormField>
      )}
      {fields.viaExtension ? (
        <ExtensionProviderField operator={operator} draft={draft} />
      ) : (
        <DirectFields draft={draft} />
      )}
      <ModelField draft={draft} />
      {outcome?.task === 'list' && outcomeElement}
      <FormField
        label="Where it runs"
        hint={`Private data never goes to a remote model. ${fields.viaExtension ? 'This is set in the extension’s popup.' : 'A localhost server can still forward to the cloud.'}`}
      >
        <select
          value={fields.locality}
          disabled={fields.viaExtension}
          onChange={({ currentTarget }) => draft.update({ locality: currentTarget.value as Locality })}
        >
          <option value="remote">Remote</option>
          <option value="local">Local, on this machine</option>
        </select>
      </FormField>
      {fields.locality === 'local' && isLikelyRemote(fields) && (
        <Notice tone="warn">
          This model does not seem to run on this machine. As a local model, it may be sent private data.
        </Notice>
      )}
      <EndpointLimits draft={draft} />
      {outcome?.task !== 'list' && outcomeElement}
      <div class="row">
        <Button type="submit" variant="primary">
          Save
        </Button>
        <Button
          icon={PlugZap}
          onClick={() => void (formRef.current?.reportValidity() && draft.testConnection())}
        >
          Test connection
        </Button>
        <span class="spacer" />
        <Button variant="quiet" onClick={onCancel}>
          Cancel
        </Button>
      </div>
    </form>
  );
}

function DirectFields({ draft }: { draft: EndpointDraft }): JSX.Element {
  const fields = draft.fields.value;
  const keyHint = PROVIDER_PRESETS[fields.provider].selfHosted ? 'Only if the server asks for one' : '';
  return (
    <>
      <div class="field-grid endpoint-place">
        <FormField label="Provider">
          <select
            value={fields.provider}
            onChange={({ currentTarget }) => draft.chooseProvider(currentTarget.value as ProviderId)}
          >
            {PROVIDER_IDS.map((provider) => (
              <option key={provider} value={provider}>
                {PROVIDER_PRESETS[provider].title}
              </option>
            ))}
          </select>
        </FormField>
        <FormField label="Address">
          <input
            type="text"
            required
            spellcheck={false}
            placeholder="https://example.com/v1"
            value={fields.baseUrl}
            onInput={({ currentTarget }) => draft.update({ baseUrl: currentTarget.value })}
          />
        </FormField>
      </div>
      <FormField label="API key">
        <input
          type="password"
          autocomplete="off"
          placeholder={draft.keepsKey.value ? 'Leave empty to keep the saved key' : keyHint}
          value={fields.apiKey ?? ''}
          onInput={({ currentTarget }) => draft.update({ apiKey: currentTarget.value })}
        />
      </FormField>
    </>
  );
}

/** Ollama's cloud models are served from localhost, and have names that end in "cloud". */
function isLikelyRemote({ baseUrl, model }: EndpointInput): boolean {
  const host = URL.parse(baseUrl)?.hostname ?? 'localhost';
  return !isLoopbackHost(host) || /[:-]cloud$/.test(model.trim());
}
