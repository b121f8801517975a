import { useSignal } from '@preact/signals';
import { Plus, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { pluralize } from '../../../lib/text/text.ts';
import { AsyncActionState } from '../../../lib/ui/async-action-state.ts';
import { Button, IconButton, Notice, StatusBadge } from '../../../lib/ui/components.tsx';
import { useAsyncValue } from '../../../lib/ui/hooks.ts';
import { unwrap } from '../../../microkernel/index.ts';
import {
  OutsideServers,
  removeServer,
  restoreServer,
  type OutsideServer,
} from '../../../plugins/mcp/contract.ts';
import type { ConversationController } from '../echo.ts';
import { McpServerForm } from './mcp-server-form.tsx';
import './outside.css';

export function McpServerSettings({ echo }: { echo: ConversationController }): JSX.Element | undefined {
  const [service] = useState(() => echo.context.find(OutsideServers));
  return service && <ServerList service={service} echo={echo} />;
}

function ServerList({
  service,
  echo,
}: {
  service: OutsideServers;
  echo: ConversationController;
}): JSX.Element {
  const { operator } = echo;
  const { value, error } = useAsyncValue(service.subscribe, service.list);
  const [attempts] = useState(() => new AsyncActionState());
  const editedServer = useSignal<{ name?: string } | undefined>(undefined);
  const errorMessage = attempts.error.value ?? error;
  // Another tab can remove the server whose form is open.
  const isEditing =
    editedServer.value &&
    [undefined, ...(value?.servers.map(({ name }) => name) ?? [])].includes(editedServer.value.name);
  const headingRef = useRef<HTMLHeadingElement>(null);
  const closeForm = (): void => {
    editedServer.value = undefined;
    headingRef.current?.focus();
  };
  const renderForm = (server?: OutsideServer): JSX.Element => (
    <McpServerForm key={server?.name} operator={operator} server={server} onClose={closeForm} />
  );
  const removeWithUndo = async (name: string): Promise<void> => {
    unwrap(await operator.call(removeServer, { name }));
    echo.actionState.undoOffer.value = {
      message: `${name} was removed.`,
      undo: async () => unwrap(await operator.call(restoreServer, { name })),
    };
  };
  const renderRemoveButton = (name: string): JSX.Element => (
    <IconButton
      icon={Trash2}
      label={`Remove ${name}`}
      onClick={() => void attempts.run(() => removeWithUndo(name))}
    />
  );

  return (
    <section class="settings-models outside" aria-label="Outside tools" data-live-patch-lock>
      <h2 ref={headingRef} tabIndex={-1}>
        Outside tools
      </h2>
      <p class="muted">
        Add an MCP server and choose which of its tools AI Echo may ask to use. Private conversations cannot
        use them.
      </p>
      {errorMessage && <Notice tone="bad">{errorMessage}</Notice>}
      {value?.servers.map((server) => {
        const { name, url, pins } = server;
        if (editedServer.value?.name === name) return renderForm(server);
        const enabledPins = pins.filter(({ enabled }) => enabled);
        const driftedCount = enabledPins.filter(({ drift }) => drift).length;
        return (
          <div key={name} class="endpoint">
            <span class="outside-name">
              <strong>{name}</strong>
              <small class="muted">
                {new URL(url).host} · {enabledPins.length - driftedCount} of {pluralize(pins.length, 'tool')}{' '}
                on
              </small>
            </span>
            {driftedCount > 0 && <StatusBadge tone="warn">{driftedCount} to review</StatusBadge>}
            <Button variant="quiet" title={`Review ${name}`} onClick={() => (editedServer.value = { name })}>
              Review
            </Button>
            {renderRemoveButton(name)}
          </div>
        );
      })}
      {value?.unreadable.map((name) => (
        <div key={name} class="endpoint">
          <span class="outside-name">
            <strong>{name}</strong>
            <small class="muted">
              Its settings are damaged or come from a newer release, so its tools are off.
            </small>
          </span>
          {renderRemoveButton(name)}
        </div>
      ))}
      {editedServer.value && editedServer.value.name === undefined && renderForm()}
      {!isEditing && (
        <Button icon={Plus} onClick={() => (editedServer.value = {})}>
          Add a server
        </Button>
      )}
    </section>
  );
}
