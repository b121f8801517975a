import { useSignal } from '@preact/signals';
import { Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { AsyncActionState } from '../../lib/ui/async-action-state.ts';
import { Button, FormField, IconButton, Notice, StatusBadge } from '../../lib/ui/components.tsx';
import { UndoBar } from '../../lib/ui/undo-bar.tsx';
import type { Locality } from '../../microkernel/index.ts';
import { PROVIDER_PRESETS, PROVIDER_IDS, type ProviderId } from '../../plugins/models/contract.ts';
import { getHostPermissions, parseProviderEntry, type ProviderEntry } from '../worker/models/entry.ts';
import type { ListedProvider } from '../worker/models/providers.ts';
import { runAction, sendCommand, refreshPopupState } from './worker.ts';

/** Chrome stops a worker after 30 seconds without a message, and only the worker's memory holds a removed key. */
const KEEPALIVE_INTERVAL_MS = 20_000;

export function ProvidersSection({ providers }: { providers: readonly ListedProvider[] }): JSX.Element {
  const [removals] = useState(() => new AsyncActionState());
  const undoOffer = removals.undoOffer.value;
  useEffect(() => {
    if (!undoOffer) return undefined;
    const timer = setInterval(refreshPopupState, KEEPALIVE_INTERVAL_MS);
    return () => clearInterval(timer);
  }, [undoOffer]);
  const removeProvider = async (providerId: string, baseUrl: string): Promise<void> => {
    await sendCommand('removeProvider', providerId);
    removals.undoOffer.value = {
      message: `${baseUrl} was removed.`,
      undo: () => sendCommand('restoreProvider', providerId).then(refreshPopupState),
    };
  };
  return (
    <details class="fold">
      <summary>Model providers</summary>
      <div class="stack">
        <p class="muted">
          A key that you add here stays in the extension, and goes only to its own address. Any paired page
          can send requests with it.
        </p>
        {providers.map(({ providerId, provider, baseUrl, locality, hasKey, allowed }) => (
          <div key={providerId} class="line">
            <div>
              <strong class="truncated">
                {PROVIDER_PRESETS[provider].title}
                {!hasKey && ', no key'}
              </strong>
              <small class="muted truncated">{baseUrl}</small>
            </div>
            <StatusBadge tone={locality === 'local' ? 'good' : 'neutral'}>{locality}</StatusBadge>
            {!allowed && (
              <Button
                onClick={() => runAction(() => chrome.permissions.request(getHostPermissions(baseUrl)))}
              >
                Allow
              </Button>
            )}
            <IconButton
              icon={Trash2}
              label={`Remove ${baseUrl}`}
              onClick={() => runAction(() => removeProvider(providerId, baseUrl))}
            />
          </div>
        ))}
        <UndoBar attempts={removals} />
        <ProviderForm />
      </div>
    </details>
  );
}

/**
 * Resets every field, so that one provider's values, especially `apiKey`, are not carried over to the next.
 */
const createBlankEntry = (provider: ProviderId): ProviderEntry => ({
  provider,
  baseUrl: PROVIDER_PRESETS[provider].baseUrl,
  locality: 'remote',
  apiKey: '',
});

function ProviderForm(): JSX.Element {
  const fields = useSignal(createBlankEntry('anthropic'));
  // A separate error state, because the top of the popup is scrolled out of view here.
  const [actionState] = useState(() => new AsyncActionState());
  const { provider, baseUrl, locality, apiKey } = fields.value;
  const updateFields = (updates: Partial<ProviderEntry>): void =>
    void (fields.value = { ...fields.value, ...updates });
  const addProvider = async (): Promise<void> => {
    const entry = parseProviderEntry(fields.value);
    // Run both concurrently, because the browser's permission prompt closes this popup.
    await Promise.all([
      chrome.permissions.request(getHostPermissions(entry.baseUrl)),
      sendCommand('addProvider', entry).then(() => {
        fields.value = createBlankEntry(provider);
        refreshPopupState();
      }),
    ]);
  };
  return (
    <form
      class="stack"
      aria-label="Add a model provider"
      onSubmit={(event) => {
        event.preventDefault();
        void actionState.run(addProvider);
      }}
    >
      <FormField label="Provider">
        <select
          value={provider}
          onChange={({ currentTarget }) => updateFields(createBlankEntry(currentTarget.value as ProviderId))}
        >
          {PROVIDER_IDS.map((providerName) => (
            <option key={providerName} value={providerName}>
              {PROVIDER_PRESETS[providerName].title}
            </option>
          ))}
        </select>
      </FormField>
      <FormField label="API address">
        <input
          type="text"
          required
          spellcheck={false}
          placeholder="https://example.com/v1"
          value={baseUrl}
          onInput={({ currentTarget }) => updateFields({ baseUrl: currentTarget.value })}
        />
      </FormField>
      <FormField label="API key">
        <input
          type="password"
          autocomplete="off"
          required={!PROVIDER_PRESETS[provider].selfHosted}
          placeholder={PROVIDER_PRESETS[provider].selfHosted ? 'Only if the server asks for one' : ''}
          value={apiKey}
          onInput={({ currentTarget }) => updateFields({ apiKey: currentTarget.value })}
        />
      </FormField>
      <FormField label="Where it runs" hint="Only a local model is sent private data.">
        <select
          value={locality}
          onChange={({ currentTarget }) => updateFields({ locality: currentTarget.value as Locality })}
        >
          <option value="remote">Remote</option>
          <option value="local">Local, on this machine</option>
        </select>
      </FormField>
      {actionState.error.value && <Notice tone="bad">{actionState.error.value}</Notice>}
      <div class="row">
        <Button type="submit" variant="primary">
          Save provider
        </Button>
      </div>
    </form>
  );
}
