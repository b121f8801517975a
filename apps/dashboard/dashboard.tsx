import { Activity, HardDrive, History, Layers, ShieldBan } from 'lucide-preact';
import type { ComponentType, JSX } from 'preact';
import { pluralize } from '../../lib/text/text.ts';
import { Button, mountView, Notice, StatusBadge, type ColorVariant } from '../../lib/ui/components.tsx';
import { formatBytes, formatTimestamp } from '../../lib/ui/format.ts';
import { useAsyncValue, useSubscription } from '../../lib/ui/hooks.ts';
import { Catalog, type Manifest, type PluginContext } from '../../microkernel/index.ts';
import { Patches } from '../../plugins/live-patch/contract.ts';
import { StorageUsage } from '../../plugins/storage/contract.ts';
import { formatToolName, Journal, type JournalEntry } from '../../plugins/tool-firewall/contract.ts';
import { Windows } from '../../plugins/webgpu-compositor/contract.ts';
import { manifest as patchHistory } from '../patch-history/contract.ts';
import './dashboard.css';

const MAX_RECENT_CALLS = 8;

/**
 * Excludes successful calls by apps and successful reads by the operator, which are frequent enough to hide
 * agent activity.
 */
function createEntryFilter(context: PluginContext): (entry: JournalEntry) => boolean {
  const syscalls = context.resolve(Catalog).flatMap(({ provides }) => provides.syscalls);
  const readSyscallNames = new Set(syscalls.flatMap(({ name, effect }) => (effect === 'read' ? name : [])));
  return ({ principal, tool, outcome }) =>
    outcome !== 'ok' ||
    !(principal.startsWith('app:') || (principal.startsWith('operator:') && readSyscallNames.has(tool)));
}

export function mountDashboard(context: PluginContext, content: HTMLElement): () => void {
  return mountView(<Dashboard context={context} />, content);
}

function Dashboard({ context }: { context: PluginContext }): JSX.Element {
  const journal = context.resolve(Journal);
  const usage = context.resolve(StorageUsage);
  const windows = context.resolve(Windows);
  const viewer = context.resolve(Patches);
  const calls = useAsyncValue(journal.subscribe, () =>
    Promise.all([journal.totals(), journal.recent(MAX_RECENT_CALLS, createEntryFilter(context))]),
  );
  const storageUsage = useAsyncValue(usage.subscribe, () => usage.measure());
  const surfaces = useSubscription(viewer.subscribe, () => viewer.surfaces());
  const [totals, recentCalls] = calls.value ?? [];
  const patchCounts = surfaces
    .map(({ patches }) => patches.filter(({ status }) => status === 'committed').length)
    .filter(Boolean);
  const error = calls.error ?? storageUsage.error;

  return (
    <div class="dashboard">
      <div class="dashboard-top">
        <div>
          <h1 data-live-region="header">Dashboard</h1>
          <p class="muted" data-live-region="summary">
            What agents and apps have done in this browser.
          </p>
        </div>
        <div class="row" data-live-region="actions">
          {windows.has(patchHistory.id) && (
            <Button icon={History} onClick={() => windows.open(patchHistory.id)}>
              Review patches
            </Button>
          )}
        </div>
      </div>
      {error && <Notice tone="bad">{error}</Notice>}
      <div class="dashboard-content" data-live-region="content">
        <div class="tiles" data-live-region="figures">
          <Tile
            name="Calls"
            icon={Activity}
            value={totals?.calls.toLocaleString()}
            note={totals && `${totals.approvals} approved by you`}
          />
          <Tile
            name="Denials"
            icon={ShieldBan}
            value={totals?.denials.toLocaleString()}
            note="By you or the firewall"
          />
          <Tile
            name="Patches"
            icon={Layers}
            value={String(patchCounts.reduce((sum, count) => sum + count, 0))}
            note={`On ${pluralize(patchCounts.length, 'surface')}`}
          />
          <Tile
            name="Storage"
            icon={HardDrive}
            value={storageUsage.value && formatBytes(storageUsage.value.bytes)}
            note={storageUsage.value && pluralize(storageUsage.value.files, 'file')}
          />
        </div>
        <section class="recent-calls" data-live-region="recent-calls">
          <h2>Recent calls by agents and you</h2>
          {recentCalls?.length ? (
            <CallTable entries={recentCalls} catalog={context.resolve(Catalog)} />
          ) : (
            <p class="muted">
              {recentCalls ? 'None so far. Routine reads and saves are counted above.' : 'Loading…'}
            </p>
          )}
        </section>
      </div>
    </div>
  );
}

interface TileProps {
  readonly name: string;
  readonly icon: ComponentType<{ size?: number }>;
  readonly value: string | undefined;
  readonly note: string | undefined;
}

function Tile({ name, icon: Icon, value = '–', note = 'Loading…' }: TileProps): JSX.Element {
  return (
    <div class="tile" data-live-region={name.toLowerCase()}>
      <div class="tile-name">
        <Icon size={14} />
        <span>{name}</span>
      </div>
      <strong class="tile-figure">{value}</strong>
      <span class="tile-note">{note}</span>
    </div>
  );
}

function CallTable({
  entries,
  catalog,
}: {
  entries: readonly JournalEntry[];
  catalog: readonly Manifest[];
}): JSX.Element {
  return (
    <table>
      <thead>
        <tr>
          <th>Tool</th>
          <th>Caller</th>
          <th>Result</th>
          <th>When</th>
        </tr>
      </thead>
      <tbody>
        {entries.map((entry) => {
          const [tone, result] = describeResult(entry);
          const [kind, id] = entry.principal.split(':');
          return (
            <tr key={entry.call}>
              <td>
                <code>{formatToolName(catalog, entry.tool)}</code>
                {entry.count && <span class="muted"> × {entry.count.toLocaleString('en')}</span>}
              </td>
              <td>{kind === 'operator' ? 'You' : `${id} (${kind})`}</td>
              <td>
                <StatusBadge tone={tone}>{result}</StatusBadge>
              </td>
              <td class="muted">{formatTimestamp(entry.lastAt ?? entry.at)}</td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

function describeResult({ outcome, decision }: JournalEntry): [ColorVariant, string] {
  if (outcome === 'ok')
    return decision === 'approved'
      ? ['good', 'approved']
      : ['neutral', decision === 'trusted' ? 'done' : 'allowed'];
  return [outcome === 'denied' || outcome === 'no-capability' ? 'bad' : 'warn', outcome];
}
