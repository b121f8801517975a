/** A `DraftService` with one collection, which stores values as JSON in memory. */
export function createMemoryDrafts() {
  const records = new Map();
  const collection = {
    get: (key) => records.get(key),
    set: (key, value) => records.set(key, { value: JSON.parse(JSON.stringify(value)) }),
    entries: () => [...records],
  };
  return { open: async () => collection };
}
