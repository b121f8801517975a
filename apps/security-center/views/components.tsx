import type { ComponentChildren, JSX } from 'preact';
import { StatusBadge, type ColorVariant } from '../../../lib/ui/components.tsx';
import { formatRule, type PolicyDocument, type RuleEffect } from '../../../plugins/tool-firewall/contract.ts';
import { describeQuota, describeLimit } from '../policy-text.ts';

interface PageSectionProps {
  readonly title: string;
  readonly note?: string;
  readonly actions?: ComponentChildren;
  readonly children: ComponentChildren;
}

export function PageSection({ title, note, actions, children }: PageSectionProps): JSX.Element {
  return (
    <section class="security-part stack" aria-label={title}>
      <div>
        <div class="row">
          <h2>{title}</h2>
          {actions}
        </div>
        {note && <p class="muted">{note}</p>}
      </div>
      {children}
    </section>
  );
}

const DECISION_TONES: Record<RuleEffect, ColorVariant> = { allow: 'good', ask: 'warn', deny: 'bad' };

export function DecisionPill({ decision }: { decision: RuleEffect }): JSX.Element {
  return <StatusBadge tone={DECISION_TONES[decision]}>{decision}</StatusBadge>;
}

export function RuleList({
  policy: { rules, limits = [], quotas = [] },
}: {
  policy: PolicyDocument;
}): JSX.Element {
  if (rules.length + limits.length + quotas.length === 0) return <p class="muted">No rules and no limits.</p>;
  const lines = [
    ...rules.map((rule, index) => [`Rule ${index + 1}`, formatRule(rule)]),
    ...limits.map((limit) => ['Limit', describeLimit(limit)]),
    ...quotas.map((quota) => ['Quota', describeQuota(quota)]),
  ];
  return (
    <ul class="security-list">
      {lines.map(([label, description], index) => (
        <li key={index}>
          <span class="rule-label muted">{label}</span>
          <div class="rule-words">{description}</div>
        </li>
      ))}
    </ul>
  );
}
