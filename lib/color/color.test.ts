import { expect, test } from 'vitest';
import { areSameColor, formatHexColor, parseColor } from './color.ts';

test.each([
  ['rgb(176, 35, 46)', '#b0232e'],
  ['oklch(0.627955 0.257683 29.2339)', '#ff0000'],
  ['lab(100 0 0)', '#ffffff'],
  ['color(srgb 0 0.2 1)', '#0033ff'],
])('%s is %s in sRGB', (value, expected) => {
  expect(formatHexColor(parseColor(value))).toBe(expected);
});

test('alpha is kept in every color space, and a value that is not a color is transparent', () => {
  const values = ['rgba(0, 0, 0, 0.2)', 'oklch(0 0 0 / 0.2)', 'none'];
  expect(values.map((value) => parseColor(value)[3])).toEqual([0.2, 0.2, 0]);
});

test('colors are compared by value, not by serialization', () => {
  expect(areSameColor('oklch(0 0 0)', 'rgb(0, 0, 0)')).toBe(true);
  expect(areSameColor('oklch(0 0 0 / 0.5)', 'rgb(0, 0, 0)')).toBe(false);
});
