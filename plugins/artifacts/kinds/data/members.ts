/** A value's source text. Parsing would round large numbers, reorder numeric keys and drop duplicate keys. */
export interface JsonMember {
  /** Includes its quotes. Absent for array items. */
  readonly key?: string;
  readonly source: string;
}

export function isJsonContainer(source: string): boolean {
  return source.startsWith('{') || source.startsWith('[');
}

/** Splits one level of an object or array, which must be valid JSON. */
export function splitJsonMembers(source: string): JsonMember[] {
  const members: JsonMember[] = [];
  let key: string | undefined;
  let start = 1;
  let depth = 0;
  const consumeUntil = (end: number): string => {
    const token = source.slice(start, end).trim();
    start = end + 1;
    return token;
  };
  for (let index = 1; index < source.length; index++) {
    const character = source[index];
    if (character === '"') {
      for (index++; source[index] !== '"'; index++) if (source[index] === '\\') index++;
    } else if (depth === 0 && character === ':') key = consumeUntil(index);
    else if (depth === 0 && (character === ',' || index === source.length - 1)) {
      const value = consumeUntil(index);
      if (value !== '') members.push({ key, source: value });
    } else if (character === '{' || character === '[') depth++;
    else if (character === '}' || character === ']') depth--;
  }
  return members;
}
