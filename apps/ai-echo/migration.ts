import { isLocalOnly } from '../../microkernel/index.ts';
import type { Conversation } from './records.ts';
import { findAttachmentSource } from './untrusted.ts';

/** Fills in the fields that the first release did not store. */
export function migrateConversation(record: Conversation): Conversation {
  const conversation = { ...record, untrusted: record.untrusted ?? findAttachmentSource(record.turns) };
  const { dataClass, turns, cleanTurns = 0, unraisedTurnCount } = conversation;
  if (!isLocalOnly(dataClass) || unraisedTurnCount !== undefined) return conversation;
  // In a first-release record, Make private counted the earlier turns as clean, and nothing records whether
  // it was used. Outputs are raised only up to the last local reply, since a remote model's outputs have
  // already left this machine.
  return {
    ...conversation,
    cleanTurns: 0,
    unraisedTurnCount:
      turns.slice(0, cleanTurns).findLastIndex((turn) => turn.type === 'model' && turn.local) + 1,
    ...(cleanTurns >= turns.length && { madePrivateAtTurn: turns.length }),
  };
}
