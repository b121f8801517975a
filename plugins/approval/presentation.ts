import { revealHiddenCharacters } from '../../lib/text/text.ts';
import type { ApprovalRequest } from '../../microkernel/index.ts';

/**
 * Escapes invisible and bidirectional control characters as code points, in every field that describes the
 * call.
 */
export function escapeHiddenCharacters(request: ApprovalRequest): ApprovalRequest {
  const { summary, changes, rationale, caution } = request;
  return {
    ...request,
    summary: revealHiddenCharacters(summary),
    changes: changes.map(({ label, before, after, context }) => ({
      label: revealHiddenCharacters(label),
      before: revealHiddenCharacters(before),
      after: revealHiddenCharacters(after),
      ...(context && {
        context: {
          before: revealHiddenCharacters(context.before),
          after: revealHiddenCharacters(context.after),
        },
      }),
    })),
    rationale: rationale && revealHiddenCharacters(rationale),
    caution: caution && revealHiddenCharacters(caution),
  };
}

/** Merges the requests of one group for a single card. Each call is still bound to its own digest. */
export function mergeRequests(requests: readonly ApprovalRequest[]): ApprovalRequest | undefined {
  const [first] = requests;
  if (!first || requests.length === 1) return first;
  const { approve, deny, group } = first.prompt;
  const joinDistinct = (values: readonly (string | undefined)[], separator: string): string =>
    [...new Set(values.filter(Boolean))].join(separator);
  return {
    ...first,
    tool: joinDistinct(
      requests.map(({ tool }) => tool),
      ', ',
    ),
    targets: requests.flatMap(({ targets }) => targets),
    summary: `Make ${requests.length} ${group}`,
    changes: requests.flatMap(({ summary, changes }) => [
      { label: summary, before: '', after: '' },
      ...changes,
    ]),
    rationale:
      joinDistinct(
        requests.map(({ rationale }) => rationale),
        ' ',
      ) || undefined,
    caution:
      joinDistinct(
        requests.map(({ caution }) => caution),
        ' ',
      ) || undefined,
    payload: requests.map(({ payload }) => payload),
    digest: requests.map(({ digest }) => digest).join(' '),
    prompt: { approve: `${approve} all`, deny: `${deny} all` },
  };
}
