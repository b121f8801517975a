/**
 * A small seeded pseudo-random generator (LCG), for test cases that are built incrementally from live state.
 */
export function createSeededRandom(seed) {
  let state = seed >>> 0;
  const nextFloat = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return ((state ^ (state >>> 16)) >>> 0) / 2 ** 32;
  };
  const randomIndex = (count) => Math.floor(nextFloat() * count);
  return {
    below: randomIndex,
    chance: (probability) => nextFloat() < probability,
    pick: (items) => items[randomIndex(items.length)],
    some: (items, probability = 0.5) => items.filter(() => nextFloat() < probability),
  };
}
