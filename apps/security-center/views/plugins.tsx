import { Puzzle, RotateCw, Trash2, Upload } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { AsyncActionState } from '../../../lib/ui/async-action-state.ts';
import { Button, EmptyState, Notice, StatusBadge, type ColorVariant } from '../../../lib/ui/components.tsx';
import { FileInput } from '../../../lib/ui/file-input.tsx';
import { formatTimestamp } from '../../../lib/ui/format.ts';
import { useSubscription } from '../../../lib/ui/hooks.ts';
import { getErrorMessage, Operator, unwrap, type PluginContext } from '../../../microkernel/index.ts';
import {
  findAddedAuthority,
  enablePlugin,
  InstalledPlugins,
  installPlugin,
  removePlugin,
  restorePlugin,
  updatePlugin,
  type InstalledPlugin,
} from '../../../plugins/sandbox/contract.ts';
import { DetailRow, DetailList } from './manifest-card.tsx';

const STATE_BADGES: Record<InstalledPlugin['state'], [ColorVariant, string]> = {
  starting: ['neutral', 'Starting'],
  running: ['good', 'Running'],
  stopped: ['bad', 'Stopped'],
  disabled: ['neutral', 'Off'],
};

/**
 * With `existingRecord`, `file` must be an update of that plugin, and needs approval only if it requests more
 * authority.
 */
async function installFromFile(
  context: PluginContext,
  file: File,
  existingRecord?: InstalledPlugin['record'],
): Promise<void> {
  const operator = context.resolve(Operator);
  try {
    const pluginPackage = await context.resolve(InstalledPlugins).readPackage(file);
    const id = existingRecord?.manifest.id ?? pluginPackage.manifest.id;
    if (pluginPackage.manifest.id !== id)
      throw new Error(`It holds the plugin "${pluginPackage.manifest.id}", not "${id}".`);
    const needsApproval =
      !existingRecord || findAddedAuthority(existingRecord, pluginPackage.manifest).length > 0;
    const result = await operator.call(needsApproval ? installPlugin : updatePlugin, pluginPackage);
    if (!result.ok && result.error.code !== 'denied') unwrap(result);
  } catch (cause) {
    throw new Error(`${file.name} was not installed. ${getErrorMessage(cause)}`, { cause });
  }
}

export function PluginsView({
  context,
  actionState: { undoOffer },
}: {
  context: PluginContext;
  actionState: AsyncActionState;
}): JSX.Element {
  const registry = context.resolve(InstalledPlugins);
  const installedPlugins = useSubscription(registry.subscribe, registry.list);
  const [actionState] = useState(() => new AsyncActionState());
  return (
    <>
      <p class="muted">
        Other people’s plugins run in a sandbox, with no network or storage of their own. You see what one
        asks for before it is installed.
      </p>
      <div class="row">
        <ZipButton
          label="Plugin to install"
          onFile={(file) => void actionState.run(() => installFromFile(context, file))}
        >
          Install from a ZIP
        </ZipButton>
      </div>
      {actionState.error.value && <Notice tone="bad">{actionState.error.value}</Notice>}
      {installedPlugins.map((plugin) => (
        <PluginCard key={plugin.id} plugin={plugin} context={context} undoOffer={undoOffer} />
      ))}
      {installedPlugins.length === 0 && (
        <EmptyState icon={Puzzle} title="No plugin is installed">
          <p>
            Its author makes the ZIP with <code>webgpu-os pack</code>.
          </p>
        </EmptyState>
      )}
    </>
  );
}

function ZipButton({
  label,
  onFile,
  children,
}: {
  label: string;
  onFile: (file: File) => void;
  children: ComponentChildren;
}): JSX.Element {
  const fileInputRef = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button icon={Upload} onClick={() => fileInputRef.current?.click()}>
        {children}
      </Button>
      <FileInput
        input={fileInputRef}
        label={label}
        accept=".zip,application/zip"
        multiple={false}
        onFiles={([file]) => file && onFile(file)}
      />
    </>
  );
}

function PluginCard({
  plugin: { id, record, state, reason },
  context,
  undoOffer,
}: {
  plugin: InstalledPlugin;
  context: PluginContext;
  undoOffer: AsyncActionState['undoOffer'];
}): JSX.Element {
  const operator = context.resolve(Operator);
  const [actionState] = useState(() => new AsyncActionState());
  const { title = id, uses = [], tools = [] } = record?.manifest ?? {};
  const [tone, label] = STATE_BADGES[state];
  const uninstallPlugin = async (): Promise<void> => {
    unwrap(await operator.call(removePlugin, { id }));
    undoOffer.value = record && {
      message: `“${title}” was removed. The files that it wrote stay.`,
      undo: () => operator.call(restorePlugin, { id }).then(unwrap),
    };
  };
  return (
    <article class="security-card stack" aria-label={title}>
      <div class="row">
        <h2>{title}</h2>
        <StatusBadge tone={tone}>{label}</StatusBadge>
        <span class="spacer" />
        {record && (
          <button
            type="button"
            class="switch"
            role="switch"
            aria-label="Enabled"
            aria-checked={record.enabled}
            onClick={() =>
              void actionState.run(() =>
                operator.call(enablePlugin, { id, enabled: !record.enabled }).then(unwrap),
              )
            }
          />
        )}
      </div>
      {reason && (
        <Notice tone="bad">
          <span>{reason}</span>
          {record && (
            <Button icon={RotateCw} onClick={() => context.resolve(InstalledPlugins).restart(id)}>
              Start it again
            </Button>
          )}
        </Notice>
      )}
      {actionState.error.value && <Notice tone="bad">{actionState.error.value}</Notice>}
      <DetailList title="May call">
        {uses.map(({ syscall, targets }, index) => (
          <DetailRow key={index} name={syscall} note={targets.join(', ')} />
        ))}
      </DetailList>
      <DetailList title="Offers agents">
        {tools.map(({ name, summary }) => (
          <DetailRow key={name} name={name} note={summary} />
        ))}
      </DetailList>
      {record && (
        <details class="muted">
          <summary>Installed {formatTimestamp(record.installedAt)}</summary>
          SHA-256 of its code: <code>{record.codeHash}</code>
        </details>
      )}
      <div class="row">
        {record && (
          <ZipButton
            label={`Update of ${title}`}
            onFile={(file) => void actionState.run(() => installFromFile(context, file, record))}
          >
            Update
          </ZipButton>
        )}
        <Button icon={Trash2} onClick={() => void actionState.run(uninstallPlugin)}>
          Remove
        </Button>
      </div>
    </article>
  );
}
