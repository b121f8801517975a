import { revealHiddenCharacters } from '../text/text.ts';

/** A value with longer JSON is pretty-printed on several lines. */
const MAX_INLINE_CHARACTERS = 48;

/** Formats a call's arguments for an approval card, with hidden characters revealed. */
export function toArgumentChanges(
  input: Record<string, unknown>,
): { label: string; before: string; after: string }[] {
  return Object.entries(input).map(([label, value]) => {
    const json = JSON.stringify(value, null, JSON.stringify(value).length > MAX_INLINE_CHARACTERS ? 2 : 0);
    const displayText = typeof value === 'string' && value.trim() !== '' ? value : json;
    return { label: revealHiddenCharacters(label), before: '', after: revealHiddenCharacters(displayText) };
  });
}
