import {
  escapeJsonString,
  redactKey,
  KEY_MASK,
  MIN_SECRET_KEY_CHARACTERS,
} from '../../lib/secrets/redact-key.ts';

const IDLE_FLUSH_MS = 1000;
/** The JSON fields in which the four protocols stream text deltas. */
const DELTA_FIELD_PATTERN =
  /("(?:content|text|delta|thinking|reasoning|reasoning_content|partial_json|arguments)"\s*:\s*")([^"\\]*(?:\\.[^"\\]*)*)/g;

/**
 * Redacts `apiKey` in server-sent events. Events are buffered only while their text ends with a prefix of the
 * key.
 */
export function createKeyRedactor(apiKey: string): TransformStream<string, string> {
  const isSecret = apiKey.length >= MIN_SECRET_KEY_CHARACTERS;
  const escapedKey = escapeJsonString(apiKey);
  let buffer = '';
  const redactLines = (lines: string): string =>
    isSecret
      ? redactAcrossDeltas(redactKey(lines, apiKey), escapedKey)
      : lines.replaceAll(/^.*"error".*$/gm, (line) => redactKey(line, apiKey));
  return new TransformStream({
    transform(chunk, controller) {
      buffer += chunk;
      const end = buffer.lastIndexOf('\n') + 1;
      const lines = buffer.slice(0, end);
      if (end === 0 || (isSecret && endsWithKeyPrefix(joinDeltas(lines), escapedKey))) return;
      buffer = buffer.slice(end);
      controller.enqueue(redactLines(lines));
    },
    flush: (controller) => controller.enqueue(redactLines(buffer)),
  });
}

/**
 * For a reader that must not learn the key, and could use prefix-dependent buffering as a timing side
 * channel. Always buffers one key length of text, regardless of its content, until the stream ends or is idle
 * for `IDLE_FLUSH_MS`.
 */
export function createFixedLagKeyRedactor(apiKey: string): TransformStream<string, string> {
  const escapedKey = escapeJsonString(apiKey);
  let buffer = '';
  let idleTimer: ReturnType<typeof setTimeout> | undefined;
  const emitLines = (controller: TransformStreamDefaultController<string>, lagCharacters: number): void => {
    const end = buffer.lastIndexOf('\n') + 1;
    const lines = redactAcrossDeltas(redactKey(buffer.slice(0, end), apiKey), escapedKey).split(/(?<=\n)/);
    let lineCount = lines.length;
    for (let bufferedCharacters = 0; bufferedCharacters < lagCharacters && lineCount > 0;)
      bufferedCharacters += joinDeltas(lines[--lineCount] ?? '').length;
    buffer = lines.slice(lineCount).join('') + buffer.slice(end);
    if (lineCount > 0 && end > 0) controller.enqueue(lines.slice(0, lineCount).join(''));
  };
  return new TransformStream({
    transform(chunk, controller) {
      buffer += chunk;
      emitLines(controller, escapedKey.length);
      clearTimeout(idleTimer);
      // `desiredSize` is null if the stream has errored since the timer was set.
      idleTimer = setTimeout(
        () => controller.desiredSize === null || emitLines(controller, 0),
        IDLE_FLUSH_MS,
      );
    },
    flush(controller) {
      clearTimeout(idleTimer);
      controller.enqueue(redactAcrossDeltas(redactKey(buffer, apiKey), escapedKey));
    },
  });
}

function joinDeltas(lines: string): string {
  return Array.from(lines.matchAll(DELTA_FIELD_PATTERN), (match) => match[2]).join('');
}

function endsWithKeyPrefix(text: string, key: string): boolean {
  const tail = text.slice(1 - key.length);
  return tail.split('').some((_, start) => key.startsWith(tail.slice(start)));
}

function redactAcrossDeltas(lines: string, key: string): string {
  const joinedText = joinDeltas(lines);
  if (!joinedText.includes(key)) return lines;
  // Padded to the key's length with a character that JSON strings cannot contain, so that the delta offsets
  // stay valid.
  const maskedText = joinedText.replaceAll(key, '\n'.padEnd(key.length, '\r'));
  let end = 0;
  return lines.replaceAll(DELTA_FIELD_PATTERN, (_, field: string, delta: string) => {
    end += delta.length;
    return (
      field +
      maskedText
        .slice(end - delta.length, end)
        .replaceAll('\r', '')
        .replaceAll('\n', KEY_MASK)
    );
  });
}
