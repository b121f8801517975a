import { describe, expect, test } from 'vitest';
import {
  addCss,
  addPageCss,
  matchFailure,
  bootWithSurface,
  setStyle,
} from '../../../../tests/support/browser-os.ts';

document.fonts.add(new FontFace('text-security-disc', 'local(serif)'));

const SECRET = 'Zebra-4471';
const createPage = (style) => `<h1>Account</h1>
  <svg width="0" height="0"><filter id="soft"><feGaussianBlur stdDeviation="6"/></filter></svg>
  <p>Code: <span id="code" style="${style}" title="${SECRET}"><b data-code="${SECRET}">${SECRET}</b>
  <button aria-label="${SECRET}" style="all: unset"></button></span></p>`;

describe.each([
  '-webkit-text-security: disc',
  'filter: blur(8px)',
  'filter: grayscale(1) blur(0.3em)',
  'filter: url(#soft)',
  'color: transparent; text-shadow: 0 0 8px black',
  '-webkit-text-fill-color: transparent; text-shadow: 0 0 8px black',
  'color: transparent; background: gray',
  'color: black; background: black',
  'color: oklch(0 0 0); background: black',
  'color: lab(100 0 0); background: color(display-p3 1 1 1)',
  'color: color-mix(in oklab, navy, navy); background: navy',
  'font-family: text-security-disc',
])('text under %s', (style) => {
  test('is withheld from outlines, searches, selectors and names', async () => {
    const { inspect, stage, preview, world } = await bootWithSurface(createPage(style));
    const outlines = [await inspect(), await inspect({ selector: '#code' }), await inspect({ find: 'Code' })];
    expect(JSON.stringify(outlines)).not.toContain('Zebra');
    expect(outlines[0].outline).toContain('Code: [masked text]');

    for (const query of [{ find: 'Zebra' }, { find: 'Code: Z' }, { selector: `[data-code="${SECRET}"]` }])
      expect((await inspect(query)).outline).toMatch(/nothing on screen matches/);
    expect(await stage(setStyle(`[title="${SECRET}"]`, 'padding', '1px'))).toEqual(matchFailure('not-found'));
    expect(await preview(addCss(`[data-code="${SECRET}"] { padding: 1px }`))).toEqual(
      matchFailure('failed', /match nothing/),
    );

    world.approvalRequests.length = 0;
    await preview({ op: 'remove-node', selector: '#code' });
    expect(JSON.stringify(world.approvalRequests.map(({ changes }) => changes))).not.toContain('Zebra');
  });
});

test.each([
  'filter: blur(0.3px)',
  'filter: drop-shadow(0 0 8px black)',
  'text-shadow: 0 0 8px red',
  'color: transparent; text-shadow: 0 0 0 black',
  'color: transparent; background: linear-gradient(red, blue) text',
  'color: white; background: black',
  'color: oklch(1 0 0); background: lab(0 0 0)',
])('text under %s is readable, and is included in the outline', async (style) => {
  const { inspect } = await bootWithSurface(createPage(style));
  expect((await inspect({ find: 'Zebra' })).outline).toContain(SECRET);
});

test('a modal dialog inside a blurred page is included in the outline', async () => {
  const { inspect, $ } = await bootWithSurface(
    '<main style="filter: blur(4px)">Behind<dialog>In front</dialog></main>',
  );
  $('dialog').showModal();
  const { outline } = await inspect();
  expect([outline.includes('Behind'), outline.includes('In front')]).toEqual([false, true]);
});

test.each([
  ['filter: blur(8px)', { op: 'remove-class', selector: 'p', className: 'spoiler' }],
  ['color: transparent; text-shadow: 0 0 8px black', setStyle('p', 'color', 'black')],
  ['color: black; background-color: black', setStyle('p', 'background-color', 'white')],
])(
  'a patch that removes the mask "%s" reports it on its card, and the text stays withheld',
  async (mask, operation) => {
    addPageCss(`.spoiler { ${mask} }`);
    const { preview, inspect, world } = await bootWithSurface(`<p class="spoiler">${SECRET}</p>`);
    expect((await preview(operation)).ok).toBe(true);
    expect(world.approvalRequests.at(-1).changes[1].label).toMatch(
      /reveals 1 piece of text that the page masks/,
    );
    expect((await inspect()).outline).not.toContain(SECRET);
  },
);
