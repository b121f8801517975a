import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { pluralize, revealHiddenCharacters } from '../../lib/text/text.ts';
import { renderChangeList } from '../../lib/ui/change-list.ts';
import { DomContent } from '../../lib/ui/components.tsx';
import { APPROVE_DELAY_MS } from '../limits.ts';
import type { GrantRequest } from '../worker/grants.ts';
import type { PopupState } from '../worker/popup-commands.ts';
import { runAction, sendCommand } from './worker.ts';

const BUTTON_LABELS: Partial<Record<GrantRequest['method'], [string, string]>> = {
  preview: ['Preview', 'Deny'],
  commit: ['Keep', 'Undo'],
  rollback: ['Undo it', 'Leave it'],
};

export function PendingRequestsSection({
  asking,
  requests,
}: Pick<PopupState, 'asking' | 'requests'>): JSX.Element {
  // Delay approval whenever the list changes, because removing a card moves the next one under the pointer.
  const listKey = [...asking, ...requests.map(({ binding }) => binding)].join();
  const [enabledListKey, setEnabledListKey] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setEnabledListKey(listKey), APPROVE_DELAY_MS);
    return () => clearTimeout(timer);
  }, [listKey]);
  const canApprove = enabledListKey === listKey;
  return (
    <>
      {asking.map((origin) => (
        <Card
          key={origin}
          title={`Pair with ${origin}?`}
          buttonLabels={['Pair', 'Deny']}
          canApprove={canApprove}
          onDecide={(approved) => sendCommand(approved ? 'pair' : 'unpair', origin)}
        >
          <p class="muted">
            Its agents could then read the tabs that you share, and ask you here to change them. Pair only
            your own WebGPU OS.
          </p>
        </Card>
      ))}
      {requests.map((request) => (
        <Card
          key={request.binding}
          title={revealHiddenCharacters(request.summary)}
          buttonLabels={BUTTON_LABELS[request.method] ?? ['Approve', 'Deny']}
          canApprove={canApprove}
          onDecide={(approved) => sendCommand('decide', request.binding, approved)}
        >
          <RequestDetails request={request} />
        </Card>
      ))}
    </>
  );
}

interface CardProps {
  readonly title: string;
  readonly buttonLabels: readonly [approve: string, deny: string];
  readonly canApprove: boolean;
  readonly onDecide: (approved: boolean) => Promise<unknown>;
  readonly children: ComponentChildren;
}

function Card({
  title,
  buttonLabels: [approveLabel, denyLabel],
  canApprove,
  onDecide,
  children,
}: CardProps): JSX.Element {
  const createClickHandler =
    (approved: boolean) =>
    ({ isTrusted }: Event): void =>
      isTrusted ? runAction(() => onDecide(approved)) : undefined;
  return (
    <article class="request stack" aria-label={title}>
      <h2>{title}</h2>
      {children}
      <div class="row">
        <button type="button" class="button" data-approval="deny" onClick={createClickHandler(false)}>
          {denyLabel}
        </button>
        <button
          type="button"
          class="button primary"
          data-approval="approve"
          disabled={!canApprove}
          onClick={createClickHandler(true)}
        >
          {approveLabel}
        </button>
      </div>
    </article>
  );
}

function RequestDetails({ request }: { request: GrantRequest }): JSX.Element {
  const { tab, owner, inventory, changes, frames, epoch, method, argumentsHash, argumentBytes, binding } =
    request;
  // A patch's changes name the same targets in plainer terms.
  const isPatch = method in BUTTON_LABELS;
  const details = {
    Action: `${method}, ${pluralize(argumentBytes, 'byte')}`,
    'Its hash': argumentsHash,
    Document: frames.map(({ frameId, documentId }) => `${documentId} in frame ${frameId}`).join(', '),
    Navigation: String(epoch),
    'Asking page': owner.session,
    'Grant hash': binding,
  };
  return (
    <>
      <p class="muted">
        In “<bdi>{revealHiddenCharacters(tab.title)}</bdi>” on <strong>{tab.origin}</strong>. Asked by{' '}
        {owner.origin}.
      </p>
      {!isPatch && <Inventory lines={inventory} />}
      <Changes changes={changes} />
      <details>
        <summary>Details</summary>
        {isPatch && <Inventory lines={inventory} />}
        <dl>
          {Object.entries(details).map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      </details>
    </>
  );
}

function Changes({ changes }: Pick<GrantRequest, 'changes'>): JSX.Element | null {
  const escapedChanges = useMemo(
    () =>
      changes.map(({ label, before, after }) => ({
        label: revealHiddenCharacters(label),
        before: revealHiddenCharacters(before),
        after: revealHiddenCharacters(after),
      })),
    // Each refresh parses a new array, and rebuilding the list would reset its scroll position.
    [JSON.stringify(changes)],
  );
  if (changes.length === 0) return null;
  return (
    <div class="request-changes" tabIndex={0} role="group" aria-label="What would change">
      <DomContent source={escapedChanges} build={renderChangeList} />
    </div>
  );
}

function Inventory({ lines }: { lines: readonly string[] }): JSX.Element | null {
  if (lines.length === 0) return null;
  return (
    <ul class="inventory">
      {lines.map((line, index) => (
        <li key={index}>{revealHiddenCharacters(line)}</li>
      ))}
    </ul>
  );
}
