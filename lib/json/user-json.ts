/** A string, with the colon that makes it a key, or a brace. */
const KEY_OR_BRACE = /("(?:[^"\\]|\\.)*")(\s*:)?|[{}]/g;

/** Parses JSON that a user typed or saved. Error messages start with `subject` and say what to fix. */
export function parseUserJson(text: string, subject: string): unknown {
  const trimmed = text.trim();
  try {
    return JSON.parse(trimmed);
  } catch (cause) {
    const hint = /[{,]\s*[“”]/.test(trimmed) ? ' It has curly quotes; JSON needs straight ones.' : '';
    throw new Error(`${subject} is not valid JSON: ${(cause as Error).message}.${hint}`, { cause });
  }
}

/** `JSON.parse` keeps the last of two equal keys, so a reader could see one value and the program use another. */
export function rejectDuplicateKeys(json: string, subject: string): void {
  const keyStack: Set<unknown>[] = [];
  for (const { 0: token, 1: keyLiteral = '', 2: colon, index } of json.matchAll(KEY_OR_BRACE)) {
    if (token === '{') keyStack.push(new Set());
    if (token === '}') keyStack.pop();
    if (!colon) continue;
    const key: unknown = JSON.parse(keyLiteral);
    if (keyStack.at(-1)?.has(key))
      throw new Error(
        `${subject} gives ${keyLiteral} twice, on line ${json.slice(0, index).split('\n').length}.`,
      );
    keyStack.at(-1)?.add(key);
  }
}

/**
 * Rejects a file whose encoding can only be assumed, since a misdecoded name in a rule or a selector would
 * fail silently.
 */
export async function readUnicodeFile(file: Blob | File): Promise<string> {
  const { ASSUMED_ENCODING, decodeText, stripBom } = await import('../text/decode-text.ts');
  const subject = 'name' in file ? `“${file.name}”` : 'The file';
  const bytes = await file.bytes();
  let decoded: ReturnType<typeof decodeText>;
  try {
    decoded = decodeText(bytes);
  } catch (cause) {
    throw new Error(`${subject} ${(cause as Error).message}`, { cause });
  }
  if (decoded.encoding === ASSUMED_ENCODING)
    throw new Error(`${subject} is not UTF-8 text. Save it as UTF-8 and try again.`);
  return stripBom(decoded.text);
}

/** Reports a file of the wrong kind with one message, where schema validation would list every field. */
export function requireListField(value: unknown, field: string, subject: string, expectedKind: string): void {
  if (!Array.isArray((value as Record<string, unknown> | null)?.[field]))
    throw new Error(`${subject} is not ${expectedKind}: it has no "${field}" list.`);
}
