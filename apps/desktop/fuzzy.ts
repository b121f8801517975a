/** Items whose title contains `query` as a subsequence, best match first. The sort is stable. */
export function filterByFuzzyMatch<Item extends { readonly title: string }>(
  items: readonly Item[],
  query: string,
): Item[] {
  const letters = query.toLowerCase().replaceAll(/\s/g, '');
  return items
    .map((item) => ({ item, cost: computeMatchCost(letters, item.title.toLowerCase(), 0) }))
    .filter(({ cost }) => cost < Infinity)
    .toSorted((first, second) => first.cost - second.cost)
    .map(({ item }) => item);
}

/** A letter costs 0 directly after the previous match, 1 at the start of a word, and 3 elsewhere. */
function computeMatchCost(letters: string, title: string, startIndex: number): number {
  const [letter] = letters;
  if (letter === undefined) return 0;
  let minCost = Infinity;
  for (let index = title.indexOf(letter, startIndex); index >= 0; index = title.indexOf(letter, index + 1)) {
    const gapCost = index === startIndex ? 0 : title[index - 1] === ' ' ? 1 : 3;
    minCost = Math.min(
      minCost,
      gapCost + computeMatchCost(letters.slice(letter.length), title, index + letter.length),
    );
  }
  return minCost;
}
