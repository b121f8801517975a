import { pluralize } from '../../lib/text/text.ts';
import { formatRule, type PolicyDocument } from '../../plugins/tool-firewall/contract.ts';

export const EMPTY_POLICY: PolicyDocument = { rules: [] };

/** Formats the policy as JSON with one rule per line. */
export function formatPolicy({ rules, limits, quotas }: PolicyDocument): string {
  const formatItem = (item: object): string =>
    `\n    ${JSON.stringify(item, null, 1).replaceAll(/\n */g, ' ')}`;
  const formatList = (name: string, items: readonly object[]): string =>
    `  "${name}": [${items.map(formatItem).join(',')}${items.length > 0 ? '\n  ' : ''}]`;
  const lists = [
    formatList('rules', rules),
    limits && formatList('limits', limits),
    quotas && formatList('quotas', quotas),
  ];
  return `{\n${lists.filter(Boolean).join(',\n')}\n}\n`;
}

export function describeLimit({
  calls,
  seconds,
  ...matchFields
}: NonNullable<PolicyDocument['limits']>[number]): string {
  // A limit matches calls with the same fields as a rule.
  const matchDescription = formatRule({ decision: 'allow', ...matchFields }).replace('allow ', '');
  return `At most ${pluralize(calls, 'call')} in ${pluralize(seconds, 'second')} to ${matchDescription}`;
}

export function describeQuota({
  agent = '*',
  ...limits
}: NonNullable<PolicyDocument['quotas']>[number]): string {
  const amounts = Object.entries(limits).map(([field, limit]) => `${limit?.toLocaleString('en')} ${field}`);
  return `${agent === '*' ? 'Each agent' : agent} keeps at most ${amounts.join(', ') || 'the default amounts'}`;
}
