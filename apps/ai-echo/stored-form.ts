import { withoutArtifactContent } from './artifact-references.ts';
import type { Conversation } from './records.ts';

/** The form for storage and export, without artifact content and without a provider's hidden reasoning. */
export function toStoredForm(conversation: Conversation): Conversation {
  const turns = conversation.turns.map(({ replay: _replay, ...turn }) =>
    'calls' in turn ? { ...turn, calls: turn.calls.map(withoutArtifactContent) } : turn,
  );
  return { ...conversation, turns };
}
