import { mayContainSecret, redactLikelySecrets } from '../../lib/secrets/prefilter.ts';
import { pluralize } from '../../lib/text/text.ts';
import type { Endpoint } from '../../plugins/models/contract.ts';
import { CancelledError, type ConfirmationPromptState } from './confirmation.ts';
import type { Turn, UserTurn } from './records.ts';

export interface SecretReview {
  /** The new message, with the decision applied. */
  readonly message: UserTurn | undefined;
  /** Records the decision on each earlier message that the confirmation covered. */
  readonly applyDecision: (turn: Turn) => Turn;
}

/**
 * Asks once about every likely secret that the operator typed and has not decided on, if `endpoint` is remote.
 * Throws `CancelledError` on Cancel.
 */
export async function reviewTypedSecrets(
  confirmation: ConfirmationPromptState,
  endpoint: Endpoint,
  history: readonly Turn[],
  message?: UserTurn,
): Promise<SecretReview> {
  const turns = endpoint.locality === 'remote' ? [...history, ...(message ? [message] : [])] : [];
  const secretKinds = await findUndecidedSecrets(turns);
  if (secretKinds.size === 0) return { message, applyDecision: (turn) => turn };

  const inMessage = message !== undefined && secretKinds.has(message);
  const earlierCount = secretKinds.size - Number(inMessage);
  const locations = [
    ...(inMessage ? ['this message'] : []),
    ...(earlierCount > 0 ? [pluralize(earlierCount, 'earlier message')] : []),
  ];
  const secretDecision = await confirmation.request({
    message:
      `There is a likely secret in ${locations.join(' and ')} (${[...new Set(secretKinds.values())].join(', ')}). ` +
      `${endpoint.model} is a remote model, at ${new URL(endpoint.baseUrl).host}.`,
    choices: { redact: 'Send without the secret', send: 'Send as typed' },
    defaultChoice: 'redact',
  });
  if (!secretDecision) throw new CancelledError();

  // Matched by text, because the turns are reloaded before the run starts.
  const reviewedTexts = new Set([...secretKinds.keys()].map(({ text }) => text));
  return {
    message: inMessage
      ? {
          ...message,
          secretDecision,
          text: secretDecision === 'redact' ? await redactLikelySecrets(message.text) : message.text,
        }
      : message,
    applyDecision: (turn) =>
      isUndecided(turn) && reviewedTexts.has(turn.text) ? { ...turn, secretDecision } : turn,
  };
}

function isUndecided(turn: Turn): turn is UserTurn {
  return turn.type === 'user' && !turn.replaced && turn.secretDecision === undefined;
}

async function findUndecidedSecrets(turns: readonly Turn[]): Promise<Map<UserTurn, string>> {
  const secretKinds = new Map<UserTurn, string>();
  for (const turn of turns) {
    if (!isUndecided(turn) || !mayContainSecret(turn.text)) continue;
    const { findSecret } = await import('../../lib/secrets/scan.ts');
    const secret = await findSecret(turn.text);
    if (secret) secretKinds.set(turn, secret.kind);
  }
  return secretKinds;
}
