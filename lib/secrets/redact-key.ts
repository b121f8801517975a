// Servers echo API keys, especially rejected ones. Without redaction the key would be displayed and stored.

export const KEY_MASK = '[key]';
/** A shorter key, such as "ollama", may occur in ordinary text, so it is redacted only as a whole word. */
export const MIN_SECRET_KEY_CHARACTERS = 12;

export const escapeJsonString = (text: string): string => JSON.stringify(text).slice(1, -1);

export function redactKey(text: string, apiKey: string | undefined): string {
  if (!apiKey) return text;
  const escaped = escapeJsonString(apiKey);
  const variantPattern = [apiKey, escaped, escaped.replaceAll('/', '\\/'), encodeURIComponent(apiKey)]
    .map((variant) => variant.replaceAll(/\W/g, '\\$&'))
    .join('|');
  const isShortKey = apiKey.length < MIN_SECRET_KEY_CHARACTERS;
  return text.replaceAll(
    new RegExp(isShortKey ? `(?<!\\w)(?:${variantPattern})(?!\\w)` : variantPattern, 'g'),
    KEY_MASK,
  );
}
