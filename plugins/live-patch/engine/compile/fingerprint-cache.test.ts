import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { mountHtml } from '../../../../tests/support/browser-os.ts';
import { FingerprintCalculator } from './fingerprint.ts';
import { FingerprintCache } from './fingerprint-cache.ts';
import { ProtectionIndex } from '../dom/protection.ts';
import { forEachElement, isInclusiveDescendant } from '../dom/trees.ts';

const HOST = { getText: ({ data }) => data, getAttribute: (element, name) => element.getAttribute(name) };
const PAGE = '<div><p>a<span>b</span></p><p>c</p></div><div><div><span>d</span></div></div>';

const MUTATIONS = [
  (element) => element.firstChild instanceof Text && (element.firstChild.data += 'x'),
  (element) => element.append('y'),
  (element) => element.toggleAttribute('data-id'),
  (element) => element.toggleAttribute('data-live-patch-lock'),
  (element) => element.remove(),
  (element, other) => isInclusiveDescendant(other, element) || other.append(element),
  (element) => (element.shadowRoot ?? element.attachShadow({ mode: 'open' })).append('z'),
  (element) => element.append(...Array.from({ length: 250 }, () => 'many')),
];

test('a cached fingerprint always equals a recomputed one', async () => {
  const step = fc.tuple(
    fc.constantFrom(...MUTATIONS),
    fc.nat(6),
    fc.nat(7),
    fc.constantFrom('look', 'wait', 'go on'),
  );
  const property = fc.property(fc.array(step, { minLength: 8, maxLength: 30 }), async (steps) => {
    const root = mountHtml(PAGE);
    const elements = [...root.querySelectorAll('*'), root];
    const cache = new FingerprintCache();
    for (const [mutate, targetIndex, otherIndex, nextAction] of steps) {
      mutate(elements[targetIndex], elements[otherIndex]);
      if (nextAction === 'wait') await Promise.resolve();
      if (nextAction !== 'look') continue;
      const protectionIndex = new ProtectionIndex(root);
      cache.startObserving(protectionIndex);
      const [cached, fresh] = [cache.getValidEntries(protectionIndex), new WeakMap()].map(
        (entries) => new FingerprintCalculator(HOST, protectionIndex, entries),
      );
      forEachElement(root, (element) =>
        expect(cached.getFingerprint(element)).toBe(fresh.getFingerprint(element)),
      );
    }
    cache.clear();
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
});

test('a mutation invalidates only the fingerprints of its ancestors', () => {
  const root = mountHtml(PAGE);
  const [cache, protectionIndex] = [new FingerprintCache(), new ProtectionIndex(root)];
  cache.startObserving(protectionIndex);
  const fingerprints = new FingerprintCalculator(
    HOST,
    protectionIndex,
    cache.getValidEntries(protectionIndex),
  );
  for (const child of root.children) fingerprints.getFingerprint(child);
  root.querySelector('span').append('!');
  expect([...root.children].map((child) => cache.getValidEntries(protectionIndex).has(child))).toEqual([
    false,
    true,
  ]);
  cache.clear();
});
