import { decodePercentEscapes } from '../native/references.ts';

/**
 * Makes `#fragment` links scroll to headings, using GitHub's slug algorithm. Browsers do not resolve
 * fragments inside a shadow root.
 */
export function enableFragmentLinks(article: HTMLElement): void {
  const targets = new Map<string, HTMLElement>();
  const slugCounts = new Map<string, number>();
  for (const heading of article.querySelectorAll<HTMLElement>('h1, h2, h3, h4, h5, h6')) {
    const slug = heading.textContent
      .toLowerCase()
      .replace(/[^\p{L}\p{M}\p{N} _-]/gu, '')
      .replaceAll(' ', '-');
    const duplicateCount = slugCounts.get(slug) ?? 0;
    slugCounts.set(slug, duplicateCount + 1);
    targets.set(duplicateCount === 0 ? slug : `${slug}-${duplicateCount}`, heading);
    heading.tabIndex = -1;
  }
  article.addEventListener('click', (event) => {
    const href = (event.target as Element).closest('a')?.getAttribute('href');
    if (!href?.startsWith('#')) return;
    event.preventDefault();
    const name = decodePercentEscapes(href.slice(1)).toLowerCase();
    const target = targets.get(name) ?? (['', 'top'].includes(name) ? article : undefined);
    target?.focus({ preventScroll: true });
    // `container: 'nearest'` prevents the desktop's ancestor containers from scrolling.
    target?.scrollIntoView({ block: 'start', container: 'nearest' } as ScrollIntoViewOptions);
  });
}
