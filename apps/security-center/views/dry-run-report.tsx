import { ArrowRight } from 'lucide-preact';
import type { JSX } from 'preact';
import { pluralize } from '../../../lib/text/text.ts';
import { Notice } from '../../../lib/ui/components.tsx';
import { formatRule } from '../../../plugins/tool-firewall/contract.ts';
import type { DryRunResult } from '../policy-editor-state.ts';
import { DecisionPill } from './components.tsx';

export function DryRunReport({ dryRunResult }: { dryRunResult: DryRunResult }): JSX.Element {
  const {
    calls: callCount,
    changes,
    overLimit: overLimitCount,
    veiled: redactedCount,
    unmatchedRules,
    candidatePolicy,
  } = dryRunResult;
  if (callCount === 0)
    return (
      <Notice tone="neutral">The rules are valid, but the journal has no calls to try them on yet.</Notice>
    );
  const changedCount = changes.reduce((sum, change) => sum + change.calls, 0);
  const unmatchedRuleNumbers = new Set(unmatchedRules);
  return (
    <section class="security-card stack" aria-label="Result of the trial">
      <h3>
        <span role="status">
          {changedCount === 0 ? 'None' : changedCount.toLocaleString('en')} of{' '}
          {pluralize(callCount, 'journalled call')} would be decided differently
        </span>
      </h3>
      <ul class="security-list">
        {changes.map(({ principal, tool, from, to, basis, calls: count, targets }, index) => (
          <li key={index}>
            <div>
              <strong>{tool}</strong> {pluralize(count, 'call')} by {principal.replace(':', ' ')}
              <p class="muted">
                <code>{targets.join(', ')}</code>
              </p>
              <p class="muted">{basis}</p>
            </div>
            <span class="verdict-change" role="img" aria-label={`From ${from} to ${to}`}>
              <DecisionPill decision={from} />
              <ArrowRight size={13} />
              <DecisionPill decision={to} />
            </span>
          </li>
        ))}
      </ul>
      {unmatchedRuleNumbers.size > 0 && (
        <Notice tone="warn">
          <span>
            {pluralize(unmatchedRuleNumbers.size, 'rule')} matched no call. Check for a misspelt agent or
            path.
          </span>
          {candidatePolicy.rules.map(
            (rule, index) =>
              unmatchedRuleNumbers.has(index + 1) && (
                <span key={index}>
                  Rule {index + 1}: {formatRule(rule)}
                </span>
              ),
          )}
        </Notice>
      )}
      {overLimitCount > 0 && (
        <Notice tone="warn">{pluralize(overLimitCount, 'call')} would have been over a limit.</Notice>
      )}
      {redactedCount > 0 && (
        <p class="muted">
          The journal holds the paths of {pluralize(redactedCount, 'call')} only as hashes, so a rule on such
          a path cannot match them here.
        </p>
      )}
    </section>
  );
}
