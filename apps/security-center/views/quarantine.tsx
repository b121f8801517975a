import { ShieldCheck } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { AsyncActionState } from '../../../lib/ui/async-action-state.ts';
import { Button, EmptyState, Notice } from '../../../lib/ui/components.tsx';
import { useSubscription } from '../../../lib/ui/hooks.ts';
import { Operator, unwrap, type PluginContext } from '../../../microkernel/index.ts';
import { Patches, recover } from '../../../plugins/live-patch/contract.ts';

export function QuarantineView({ context }: { context: PluginContext }): JSX.Element {
  const viewer = context.resolve(Patches);
  const quarantinedSurfaces = useSubscription(viewer.subscribe, () => viewer.surfaces()).filter(
    ({ problems }) => problems.length > 0,
  );
  const safeMode = viewer.getSafeMode();
  const [actionState] = useState(() => new AsyncActionState());
  const renderRecoverButton = (surfaceId?: string): JSX.Element => (
    <Button
      onClick={() =>
        void actionState.run(() => context.resolve(Operator).call(recover, { surfaceId }).then(unwrap))
      }
    >
      Recover
    </Button>
  );
  return (
    <>
      <p class="muted">
        A surface whose records fail verification has none of its patches replayed. Recovery sets the damaged
        records aside, and brings back the rest.
      </p>
      {actionState.error.value && <Notice tone="bad">{actionState.error.value}</Notice>}
      {safeMode && (
        <Notice tone="warn">
          <span>Safe mode: {safeMode.reason}</span>
          {safeMode.recoverable && renderRecoverButton()}
        </Notice>
      )}
      {quarantinedSurfaces.map(({ surfaceId, title, problems }) => (
        <article key={surfaceId} class="security-card stack" aria-label={title}>
          <div class="row">
            <h2>{title}</h2>
            <code class="muted spacer">{surfaceId}</code>
            {renderRecoverButton(surfaceId)}
          </div>
          {problems.map((message) => (
            <code key={message}>{message}</code>
          ))}
        </article>
      ))}
      {quarantinedSurfaces.length === 0 && (
        <EmptyState icon={ShieldCheck} title="No surface is quarantined">
          <p>One would be listed here, with the records that failed.</p>
        </EmptyState>
      )}
    </>
  );
}
