import { truncate } from '../../lib/text/text.ts';
import type { Conversation, Turn } from './records.ts';

export const IMPORT_SOURCE = 'an imported conversation';

/** Keeps a source within the 200 characters that an agent's `untrusted` option allows. */
const MAX_NAME_CHARACTERS = 120;

/** Names the first attached file, as a source of untrusted text. */
export function findAttachmentSource(turns: readonly Turn[]): string | undefined {
  for (const turn of turns) {
    const attachment = turn.type === 'user' ? turn.attachments?.[0] : undefined;
    if (attachment) return `the attached file “${truncate(attachment.name, MAX_NAME_CHARACTERS)}”`;
  }
  return undefined;
}

/** The conversation's `untrusted` source, unless its title comes from text that the operator typed. */
export function findTitleSource({ untrusted, turns: [firstTurn] }: Conversation): string | undefined {
  const isTyped = firstTurn?.type === 'user' && firstTurn.text !== '' && untrusted !== IMPORT_SOURCE;
  return isTyped ? undefined : untrusted;
}
