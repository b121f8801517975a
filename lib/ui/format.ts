export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${(bytes / 1000 ** power).toLocaleString(undefined, { maximumSignificantDigits: 3 })} ${['B', 'kB', 'MB', 'GB'][power]}`;
}

/** Formats only the time for a `timestamp` from today, and the date and time otherwise. */
export function formatTimestamp(timestamp: number): string {
  const isToday = new Date(timestamp).toDateString() === new Date().toDateString();
  return new Date(timestamp).toLocaleString(undefined, {
    timeStyle: 'short',
    ...(!isToday && { dateStyle: 'medium' }),
  });
}
