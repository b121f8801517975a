// Fonts, colours and formatting shared by the plot, its legend and its export.
import type { ScaleOptions } from '@observablehq/plot';
import { getMeasureNames, type ChartModel, type ChartPoint } from './load.ts';

export const FONT_SIZE = 12;
/** Not the page's web font, which an exported file does not embed. */
export const FONT_FAMILY = 'system-ui, sans-serif';

/** Mid tones, with sufficient contrast on both light and dark backgrounds. */
const PALETTE = [
  '#6c63f0',
  '#14a8a0',
  '#f0a020',
  '#e8587a',
  '#3d9bf0',
  '#7cb342',
  '#b565d9',
  '#e8743b',
  '#8a93a6',
  '#a87c55',
  '#f09ac8',
  '#2f7f5f',
];

/** Plot gives a tooltip a label but no role, which ARIA forbids on anything that is not hidden. */
export const TOOLTIP_OPTIONS = { lineHeight: 1.35, ariaHidden: 'true' } as const;

const measurementContext = new OffscreenCanvas(1, 1).getContext('2d');

export function measureTextWidth(text: string): number {
  if (!measurementContext) return text.length * FONT_SIZE;
  measurementContext.font = `${FONT_SIZE}px ${FONT_FAMILY}`;
  return measurementContext.measureText(text).width;
}

export function getSeriesColour(index: number): string {
  return PALETTE[index % PALETTE.length] ?? 'currentColor';
}

export function createColourScale({ spec, series, points }: ChartModel): ScaleOptions {
  if (spec.type !== 'heatmap') return { type: 'categorical', domain: series, range: PALETTE };
  const values = points.map(({ value }) => value).filter(Number.isFinite);
  return { type: 'linear', scheme: 'viridis', domain: [Math.min(...values), Math.max(...values)] };
}

export function formatValue(value: number): string {
  return value.toLocaleString('en', Math.abs(value) < 1 ? { maximumSignificantDigits: 4 } : {});
}

export function formatTick(value: number): string {
  return value.toLocaleString('en', {
    notation: Math.abs(value) < 10_000 ? 'standard' : 'compact',
    maximumSignificantDigits: 6,
  });
}

/** The label of the value axis, or null if there are several measures and no shared unit. */
export function getValueLabel({ spec, unit }: ChartModel): string | null {
  if (!('value' in spec) && spec.yLabel)
    return spec.yLabel.includes(unit) ? spec.yLabel : `${spec.yLabel} (${unit})`;
  const [measure = '', secondMeasure] = getMeasureNames(spec);
  if (secondMeasure) return unit || null;
  const details = ['aggregate' in spec && spec.aggregate, unit].filter(Boolean).join(', ');
  return details ? `${measure} (${details})` : measure;
}

export function createTooltipFormatter(chart: ChartModel): (point: ChartPoint) => string {
  const { spec, series } = chart;
  const xName = spec.type === 'pie' ? spec.label : (spec.xLabel ?? spec.x);
  const name = series.length > 1 || spec.type === 'heatmap' ? undefined : getValueLabel(chart);
  return (point) =>
    [point.label, `${xName}: ${point.xText}`, `${name ?? point.series}: ${formatValue(point.value)}`]
      .filter(Boolean)
      .join('\n');
}
