import { useSignal } from '@preact/signals';
import { ArrowLeft, Pencil, Plus, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { Button, IconButton, Notice, StatusBadge } from '../../../lib/ui/components.tsx';
import { Catalog, unwrap } from '../../../microkernel/index.ts';
import {
  ModelRelay,
  PROVIDER_PRESETS,
  removeEndpoint,
  restoreEndpoint,
  type Endpoint,
} from '../../../plugins/models/contract.ts';
import type { ConversationController } from '../echo.ts';
import { EndpointForm } from './endpoint-form.tsx';
import { McpServerSettings } from './mcp-servers.tsx';

export function EchoSettingsView({
  echo,
  onClose,
}: {
  echo: ConversationController;
  onClose: () => void;
}): JSX.Element {
  const endpoints = echo.endpoints.value;
  const editedEndpoint = useSignal<Endpoint | 'new' | undefined>(undefined);
  const error = useSignal<string | undefined>(undefined);
  const formTarget = editedEndpoint.value ?? (endpoints.length === 0 ? 'new' : undefined);
  const removeWithUndo = async ({ endpointId, model }: Endpoint): Promise<void> => {
    const result = await echo.operator.call(removeEndpoint, { endpointId });
    error.value = result.ok ? undefined : result.error.message;
    if (result.ok && editedEndpoint.value !== 'new' && editedEndpoint.value?.endpointId === endpointId)
      editedEndpoint.value = undefined;
    if (result.ok)
      echo.actionState.undoOffer.value = {
        message: `${model} was removed.`,
        undo: async () => {
          unwrap(await echo.operator.call(restoreEndpoint, { endpointId }));
          await echo.refresh();
        },
      };
    await echo.refresh();
  };
  const handleSaved = async (endpoint: Endpoint): Promise<void> => {
    await echo.refresh();
    echo.offerSavedEndpoint(endpoint, formTarget === 'new');
    onClose();
  };

  return (
    <div class="settings" data-live-region="settings">
      <div class="row" data-live-region="settings-header">
        <IconButton icon={ArrowLeft} label="Back to the conversation" onClick={onClose} />
        <h2>Models</h2>
      </div>
      <div class="settings-models" data-live-patch-lock>
        <p class="muted">
          Nothing is sent anywhere until you list models, test a connection or send a message. Keys are
          encrypted in this browser, and go only to the address that you give.
        </p>
        {error.value && <Notice tone="bad">{error.value}</Notice>}
        {endpoints.map((endpoint) => (
          <div key={endpoint.endpointId} class="endpoint">
            <label>
              <input
                type="radio"
                name="endpoint"
                checked={endpoint === echo.endpoint.value}
                onChange={() => echo.selectEndpoint(endpoint)}
              />
              <span>
                <strong>{endpoint.model}</strong>
                <small class="muted">
                  {PROVIDER_PRESETS[endpoint.provider].title} · {new URL(endpoint.baseUrl).host}
                  {endpoint.viaExtension && ' · through the extension'}
                </small>
              </span>
            </label>
            <StatusBadge tone={endpoint.locality === 'local' ? 'good' : 'neutral'}>
              {endpoint.locality}
            </StatusBadge>
            <IconButton
              icon={Pencil}
              label={`Edit ${endpoint.model}`}
              onClick={() => (editedEndpoint.value = endpoint)}
            />
            <IconButton
              icon={Trash2}
              label={`Remove ${endpoint.model}`}
              onClick={() => void removeWithUndo(endpoint)}
            />
          </div>
        ))}
        {formTarget ? (
          <EndpointForm
            key={formTarget === 'new' ? formTarget : formTarget.endpointId}
            operator={echo.operator}
            hasExtension={echo.context
              .resolve(Catalog)
              .some(({ provides }) => provides.services.includes(ModelRelay))}
            endpoint={formTarget === 'new' ? undefined : formTarget}
            onSaved={(endpoint) => void handleSaved(endpoint)}
            onCancel={endpoints.length > 0 ? () => (editedEndpoint.value = undefined) : onClose}
          />
        ) : (
          <Button icon={Plus} onClick={() => (editedEndpoint.value = 'new')}>
            Add a model
          </Button>
        )}
      </div>
      <McpServerSettings echo={echo} />
    </div>
  );
}
