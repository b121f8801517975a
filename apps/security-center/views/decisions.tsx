import type { JSX } from 'preact';
import { pluralize, revealHiddenCharacters } from '../../../lib/text/text.ts';
import { Notice, StatusBadge, type ColorVariant } from '../../../lib/ui/components.tsx';
import { formatTimestamp } from '../../../lib/ui/format.ts';
import { useAsyncValue } from '../../../lib/ui/hooks.ts';
import { Catalog, type Decision, type PluginContext } from '../../../microkernel/index.ts';
import { formatToolName, Journal, type JournalEntry } from '../../../plugins/tool-firewall/contract.ts';
import { PageSection } from './components.tsx';

const MAX_VISIBLE_DECISIONS = 12;
const AGENT_PREFIX = 'agent:';

const DECISION_BADGES: Record<Decision, [ColorVariant, string]> = {
  allowed: ['neutral', 'Allowed'],
  trusted: ['neutral', 'Trusted'],
  approved: ['good', 'Approved'],
  allowance: ['good', 'Allowance'],
  refused: ['warn', 'Refused'],
  denied: ['bad', 'Denied'],
};

const getPrincipalId = (principal: string): string => principal.slice(principal.indexOf(':') + 1);

export function PolicyDecisionList({ context }: { context: PluginContext }): JSX.Element {
  const journal = context.resolve(Journal);
  const { value: entries, error } = useAsyncValue(journal.subscribe, () =>
    journal.recent(MAX_VISIBLE_DECISIONS, ({ principal }) => principal.startsWith(AGENT_PREFIX)),
  );
  return (
    <PageSection title="Latest decisions">
      {error && <Notice tone="bad">{error}</Notice>}
      {!error && !entries && <p class="muted">Loading…</p>}
      {entries?.length === 0 && <p class="muted">No agent has made a call lately.</p>}
      <ul class="security-list">
        {entries?.map((entry) => (
          <DecisionRow key={entry.call} entry={entry} context={context} />
        ))}
      </ul>
    </PageSection>
  );
}

export function DecisionRow({
  entry,
  context,
}: {
  entry: JournalEntry;
  context: PluginContext;
}): JSX.Element {
  const {
    principal,
    origin,
    tool,
    targets,
    decision,
    basis,
    outcome,
    at,
    count,
    lastAt = at,
    sampled,
    tabOrigin,
  } = entry;
  const [tone, label] = DECISION_BADGES[decision];
  const hasFailed = outcome !== 'ok' && outcome !== decision;
  return (
    <li>
      <div>
        <strong>{formatToolName(context.resolve(Catalog), tool)}</strong>{' '}
        <code class="muted">
          {revealHiddenCharacters(targets.join(', '))}
          {sampled && ', among others'}
          {tabOrigin && ` (${tabOrigin})`}
        </code>
        {basis && <p>{basis}</p>}
        <p class="muted">
          {getPrincipalId(principal)}
          {origin && `, for ${getPrincipalId(origin)}`} ·{' '}
          {count && `${pluralize(count, 'call')} from ${formatTimestamp(at)} to `}
          {formatTimestamp(lastAt)}
          {hasFailed && (outcome === 'intent' ? ' · no outcome was recorded' : ` · ended as ${outcome}`)}
        </p>
      </div>
      <StatusBadge tone={tone}>{label}</StatusBadge>
    </li>
  );
}
