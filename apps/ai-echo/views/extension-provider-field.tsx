import { useSignal } from '@preact/signals';
import { RefreshCw } from 'lucide-preact';
import type { JSX } from 'preact';
import { useCallback, useEffect } from 'preact/hooks';
import { Button, FormField, Notice } from '../../../lib/ui/components.tsx';
import type { Client, Result } from '../../../microkernel/index.ts';
import {
  listExtensionProviders,
  PROVIDER_PRESETS,
  type ExtensionProvider,
} from '../../../plugins/models/contract.ts';
import type { EndpointDraft } from './endpoint-draft.ts';

const formatProviderLabel = ({
  provider,
  baseUrl,
  locality = 'remote',
}: Pick<ExtensionProvider, 'provider' | 'baseUrl'> & Partial<ExtensionProvider>): string =>
  `${PROVIDER_PRESETS[provider].title} · ${baseUrl} · ${locality}`;

/** Selects one of the providers whose keys the extension stores. Listing them contacts no server. */
export function ExtensionProviderField({
  operator,
  draft,
}: {
  operator: Client;
  draft: EndpointDraft;
}): JSX.Element {
  const response = useSignal<Result<{ providers: ExtensionProvider[] }> | undefined>(undefined);
  const refreshProviders = useCallback((): void => {
    void operator.call(listExtensionProviders, {}).then((latestResult) => (response.value = latestResult));
  }, [operator, response]);
  useEffect(() => {
    refreshProviders();
    // Refresh when the operator returns from the extension's popup.
    window.addEventListener('focus', refreshProviders);
    return () => window.removeEventListener('focus', refreshProviders);
  }, [refreshProviders]);

  const result = response.value;
  const providersByLabel = new Map(
    result?.ok ? result.value.providers.map((entry) => [formatProviderLabel(entry), entry]) : [],
  );
  const selectedLabel = formatProviderLabel(draft.fields.value);
  return (
    <>
      <div class="model-field">
        <FormField label="Provider">
          <select
            required
            value={providersByLabel.has(selectedLabel) ? selectedLabel : ''}
            onChange={({ currentTarget }) => {
              const provider = providersByLabel.get(currentTarget.value);
              if (provider) draft.chooseExtensionProvider(provider);
            }}
          >
            <option value="" disabled>
              {result ? 'Choose one that the extension holds' : 'Asking the extension…'}
            </option>
            {[...providersByLabel.keys()].map((label) => (
              <option key={label} value={label}>
                {label}
              </option>
            ))}
          </select>
        </FormField>
        <Button icon={RefreshCw} onClick={refreshProviders}>
          Refresh
        </Button>
      </div>
      {result?.ok === false && <Notice tone="bad">{result.error.message}</Notice>}
      {result?.ok && providersByLabel.size === 0 && (
        <Notice tone="neutral">
          The extension holds no provider yet. Add one in its popup, under “Model providers”. Its key never
          enters this page.
        </Notice>
      )}
    </>
  );
}
