import { OctagonX, Unplug } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useId, useState } from 'preact/hooks';
import { pluralize, revealHiddenCharacters } from '../../../lib/text/text.ts';
import { AsyncActionState } from '../../../lib/ui/async-action-state.ts';
import { Button, Notice, StatusBadge } from '../../../lib/ui/components.tsx';
import { formatTimestamp } from '../../../lib/ui/format.ts';
import { isLocalOnly } from '../../../microkernel/index.ts';
import type { Allowance } from '../../../plugins/approval/contract.ts';
import { formatPairingCode, type Pairing } from '../../../plugins/mcp/contract.ts';
import type { AgentDetails } from '../../../plugins/tool-firewall/contract.ts';
import type { FacultySwitchState } from '../faculty-switches.ts';

type FacultyState = FacultySwitchState & { readonly name: string };

interface Props {
  readonly id: string;
  /** Undefined while the agent is not connected. */
  readonly details: AgentDetails | undefined;
  readonly pairing: Pairing | undefined;
  readonly faculties: readonly FacultyState[];
  readonly allowances: readonly Allowance[];
  /** If any of these callbacks rejects, the card displays the error. */
  readonly onSwitch: (faculty: string, on: boolean) => Promise<unknown>;
  readonly onStop: () => Promise<unknown>;
  readonly onClearDenials: () => Promise<unknown>;
  readonly onUnpair: () => Promise<unknown>;
}

export function AgentCard({
  id,
  details,
  pairing,
  faculties,
  allowances,
  onSwitch,
  onStop,
  onClearDenials,
  onUnpair,
}: Props): JSX.Element {
  const [actionState] = useState(() => new AsyncActionState());
  const [stoppedAt, setStoppedAt] = useState<number>();
  const title = details?.title ?? pairing?.title ?? id;
  const handleStop = async (): Promise<void> =>
    setStoppedAt((await actionState.run(onStop)) ? Date.now() : undefined);
  return (
    <article class="security-card stack" aria-label={title}>
      <div class="row">
        <h2>{title}</h2>
        {title !== id && <code class="muted">{id}</code>}
        <span class="spacer" />
        {details ? (
          <Button
            icon={OctagonX}
            title="Cancel its calls, previews and allowances"
            onClick={() => void handleStop()}
          >
            Stop
          </Button>
        ) : (
          <StatusBadge tone="neutral">Not connected</StatusBadge>
        )}
      </div>
      {pairing && (
        <div class="row">
          <span class="muted spacer">
            Paired {formatTimestamp(pairing.pairedAt)}, with the code{' '}
            <code>{formatPairingCode(pairing.identity)}</code>
          </span>
          <Button icon={Unplug} onClick={() => void actionState.run(onUnpair)}>
            Revoke pairing
          </Button>
        </div>
      )}
      {actionState.error.value && <Notice tone="bad">{actionState.error.value}</Notice>}
      {stoppedAt !== undefined && (
        <Notice tone="neutral">
          Its calls, previews and allowances were cancelled at {formatTimestamp(stoppedAt)}. It can start new
          work.
        </Notice>
      )}
      {details && details.deniedRequestCount > 0 && (
        <Notice tone="neutral">
          <span>
            You denied {pluralize(details.deniedRequestCount, 'request')} in the last five minutes. A repeat
            is denied without a card.
          </span>
          <div class="row">
            <Button onClick={() => void actionState.run(onClearDenials)}>Let it ask again</Button>
          </div>
        </Notice>
      )}
      {details && <AgentDataAccess details={details} />}
      <h3>Faculties</h3>
      <ul class="security-list">
        {faculties.map((faculty) => (
          <FacultyRow
            key={faculty.name}
            faculty={faculty}
            grants={details?.faculties.filter(({ name }) => name === faculty.name) ?? []}
            onSwitch={(on) => void actionState.run(() => onSwitch(faculty.name, on))}
          />
        ))}
      </ul>
      {faculties.length === 0 && <p class="muted">None, so it can call nothing.</p>}
      {details && <Allowances allowances={allowances} />}
    </article>
  );
}

function AgentDataAccess({
  details: { locality, dataClass, untrusted },
}: {
  details: AgentDetails;
}): JSX.Element {
  return (
    <dl class="agent-facts">
      <div>
        <dt>Treated as</dt>
        <dd>{locality === 'local' ? 'Local' : 'Remote'}</dd>
      </div>
      <div>
        <dt>Highest class seen</dt>
        <dd>
          <StatusBadge tone={isLocalOnly(dataClass) ? 'warn' : 'neutral'}>{dataClass}</StatusBadge>
        </dd>
      </div>
      <div>
        <dt>Untrusted text</dt>
        <dd class={untrusted && 'agent-caution'}>
          {untrusted ? `Read from ${revealHiddenCharacters(untrusted)}` : 'None read'}
        </dd>
      </div>
    </dl>
  );
}

interface FacultyProps {
  readonly faculty: FacultyState;
  readonly grants: AgentDetails['faculties'];
  readonly onSwitch: (on: boolean) => void;
}

function FacultyRow({ faculty: { name, on, fixed, reason }, grants, onSwitch }: FacultyProps): JSX.Element {
  const descriptionId = useId();
  return (
    <li>
      <div>
        <strong>{name}</strong>
        <div id={descriptionId} class="muted">
          {grants.map(({ targets, expiresAt, only }, index) => (
            <p key={index}>
              {only && `Only ${only.join(', ')} on `}
              <code>{targets.join(', ')}</code>
              {expiresAt !== undefined && <RemainingTime expiresAt={expiresAt} />}
            </p>
          ))}
          {reason && <p class="agent-caution">{reason}</p>}
        </div>
      </div>
      <button
        type="button"
        class="switch"
        role="switch"
        aria-label={name}
        aria-describedby={descriptionId}
        aria-checked={on}
        disabled={fixed}
        onClick={() => onSwitch(!on)}
      />
    </li>
  );
}

function Allowances({ allowances }: Pick<Props, 'allowances'>): JSX.Element {
  return (
    <>
      <h3>Standing allowances</h3>
      {allowances.length === 0 && <p class="muted">None. You can give one from an approval card.</p>}
      <ul class="security-list">
        {allowances.map(({ tool, targets, expiresAt, revoke }) => (
          <li key={[tool, ...targets].join('\n')}>
            <div>
              <strong>{tool}</strong>
              <p class="muted">
                <code>{targets.join(', ')}</code>
                <RemainingTime expiresAt={expiresAt} />
              </p>
            </div>
            <Button onClick={revoke}>Revoke</Button>
          </li>
        ))}
      </ul>
    </>
  );
}

function RemainingTime({ expiresAt }: { expiresAt: number }): JSX.Element {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const remainingSeconds = Math.ceil((expiresAt - now) / 1000);
  const remainingText =
    remainingSeconds < 60 ? `${remainingSeconds} s` : `${Math.round(remainingSeconds / 60)} min`;
  return (
    <span title={`Until ${formatTimestamp(expiresAt)}`}>
      {' '}
      · {remainingSeconds > 0 ? `${remainingText} left` : 'expired'}
    </span>
  );
}
