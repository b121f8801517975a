import { expect, test } from 'vitest';
import { addCss, bootWithSurface } from '../../../../tests/support/browser-os.ts';

async function getWarnings(declarations) {
  const { stage, agent } = await bootWithSurface('<p style="color: #222">Delivery fee</p>');
  const staged = await stage(addCss(`p { ${declarations} }`));
  return (await agent.call('live.preview', staged.value)).value.warnings ?? [];
}

test.each([
  'color: oklch(0.97 0.01 250)',
  'color: lab(96 0 0)',
  'color: color(display-p3 0.95 0.95 0.95)',
  'color: color-mix(in oklab, white 95%, black)',
  'background-color: oklch(0.2 0.02 250)',
  'background-color: lch(10 5 250); color: color-mix(in srgb, black 85%, white)',
])('a preview warns of low contrast for "%s"', async (declarations) => {
  expect(await getWarnings(declarations)).toEqual([expect.stringMatching(/colour of its background/)]);
});

test.each([
  'color: oklch(0.4 0.1 250)',
  'background-color: lab(10 0 0); color: oklch(0.95 0 0)',
  'background-color: oklch(0.2 0 0 / 5%)',
])('a preview has no warning for "%s"', async (declarations) => {
  expect(await getWarnings(declarations)).toEqual([]);
});
