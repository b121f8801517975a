import { truncate } from './text.ts';

export const MAX_SOURCE_CHARACTERS = 200;
const VIA_SEPARATOR = ', by way of ';

export function truncateSource(source: string): string {
  return truncate(source, MAX_SOURCE_CHARACTERS);
}

/** Names the original source and the item that passed its text on. Earlier hops are dropped, so the label stays short. */
export function describeRelayedSource(source: string, item: string): string {
  const index = source.lastIndexOf(VIA_SEPARATOR);
  const original = index === -1 ? source : source.slice(0, index);
  return truncateSource(truncate(original, MAX_SOURCE_CHARACTERS * 0.6) + VIA_SEPARATOR + item);
}

/** The untrusted-source label for content derived from an imported file. */
export function describeImport({ name }: Pick<File, 'name'>): string {
  return `the imported file “${truncate(name, 80)}”`;
}
