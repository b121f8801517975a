import { truncate, pluralize } from '../../../../lib/text/text.ts';
import type { PatchChange } from '../operations/schema.ts';

export const createLabelOnlyChange = (label: string): PatchChange => ({ label, before: '', after: '' });

export const EFFECT_NOT_MEASURED = createLabelOnlyChange(
  'Text that it hides or clips will be listed before you keep it.',
);

/**
 * Truncates `changes` to about `maxCharacters` in total, for storage. Each truncated text states how many
 * characters are omitted.
 */
export function abbreviateChanges(changes: readonly PatchChange[], maxCharacters: number): PatchChange[] {
  const lengths = changes.flatMap(({ label, before, after }) => [label.length, before.length, after.length]);
  if (lengths.reduce((sum, length) => sum + length, 0) <= maxCharacters) return [...changes];
  const maxLength = Math.max(Math.floor(maxCharacters / lengths.filter(Boolean).length), 1);
  const abbreviateText = (text: string): string =>
    text.length <= maxLength
      ? text
      : `${truncate(text, maxLength)} (${pluralize(text.length - maxLength + 1, 'more character')})`;
  return changes.map(({ label, before, after }) => ({
    label: abbreviateText(label),
    before: abbreviateText(before),
    after: abbreviateText(after),
  }));
}
