import * as Plot from '@observablehq/plot';
import { shortenLabels } from './labels.ts';
import type { ChartModel, ChartPoint } from './load.ts';
import {
  FONT_SIZE,
  formatTick,
  measureTextWidth,
  TOOLTIP_OPTIONS,
  createTooltipFormatter,
  getValueLabel,
} from './style.ts';
import type { ChartSpec } from './spec.ts';
import { createTimeAxis } from './time-axis.ts';

const MARGINS = { marginTop: 28, marginRight: 20, marginBottom: 44, marginLeft: 52 };
/** Half of the widest label of a time tick. */
const TIME_MARGIN_RIGHT = 40;
const AXIS_DEFAULTS = { tickSize: 0, tickPadding: 8, labelArrow: 'none' } as const;
const MAX_TICK_LENGTH = 24;
const MAX_ROTATED_TICK_LENGTH = 16;
const LINE_HEIGHT = FONT_SIZE + 4;
const BAND_HEIGHT = 26;
const MAX_HEIGHT = 1200;
const MAX_DOTS_PER_SERIES = 40;

type Size = { readonly width: number; readonly height: number };
type Spec<Type> = Extract<ChartSpec, { type: Type }>;

/** Plot's options for each type of chart that has axes. */
export function createAxisChartOptions(
  chart: ChartModel,
  spec: Exclude<ChartSpec, Spec<'pie'>>,
  size: Size,
): Plot.PlotOptions {
  if (spec.type === 'heatmap') return createHeatmapOptions(chart, spec, size);
  if (spec.type === 'bar')
    return spec.horizontal
      ? createHorizontalBarOptions(chart, spec, size)
      : createBarOptions(chart, spec, size);
  const label = spec.xLabel ?? spec.x;
  const isCategorical = typeof chart.points[0]?.x === 'string';
  const xAxisOptions = isCategorical
    ? createBottomCategoryAxis(chart.categories, label, size)
    : createContinuousAxis(chart, label, size);
  return {
    ...size,
    ...MARGINS,
    ...xAxisOptions,
    x: {
      ...xAxisOptions.x,
      ...(isCategorical && { type: 'point', padding: 0.3 }),
      nice: spec.type === 'scatter',
    },
    y: createValueAxis(chart),
    marks: spec.type === 'scatter' ? createDotMarks(chart) : createLineMarks(chart, spec.type),
  };
}

function createDotMarks(chart: ChartModel): Plot.Markish[] {
  const channels = { x: 'x', y: 'value', fill: 'series', title: createTooltipFormatter(chart) };
  return [
    Plot.dot(chart.points, {
      ...channels,
      r: chart.points.length > 500 ? 2 : 4,
      fillOpacity: 0.75,
      tip: TOOLTIP_OPTIONS,
    }),
  ];
}

function createLineMarks(chart: ChartModel, type: 'line' | 'area'): Plot.Markish[] {
  const order = new Map(chart.categories.map((category, index) => [category, index]));
  const getSortKey = ({ x }: ChartPoint): number => (typeof x === 'string' ? (order.get(x) ?? 0) : Number(x));
  const points = chart.points.toSorted((a, b) => getSortKey(a) - getSortKey(b));
  const channels = { x: 'x', y: 'value', z: 'series', title: createTooltipFormatter(chart) };
  const stacking = { order: [...chart.series] };
  const { title, ...positionChannels } = type === 'area' ? Plot.stackY2(stacking, channels) : channels;
  const isSparse = points.length <= MAX_DOTS_PER_SERIES * chart.series.length;
  return [
    type === 'area' &&
      Plot.areaY(points, Plot.stackY(stacking, { x: 'x', y: 'value', fill: 'series', fillOpacity: 0.35 })),
    Plot.line(points, { ...positionChannels, stroke: 'series', strokeWidth: isSparse ? 2 : 1.25 }),
    isSparse && Plot.dot(points, { ...positionChannels, fill: 'series', r: 3 }),
    Plot.tip(points, Plot.pointer({ ...TOOLTIP_OPTIONS, ...positionChannels, title, maxRadius: 80 })),
  ].filter((mark) => mark !== false);
}

/**
 * Each facet draws its own gridlines, so facets have no padding, and the gap between groups is inside each
 * facet.
 */
const GROUP_SCALE_OPTIONS = { padding: 0 };

function createBarOptions(chart: ChartModel, spec: Spec<'bar'>, size: Size): Plot.PlotOptions {
  const { x: categories, ...layout } = createBottomCategoryAxis(
    chart.categories,
    spec.xLabel ?? spec.x,
    size,
  );
  const isGrouped = chart.series.length > 1 && !spec.stacked;
  const positionChannels = isGrouped ? { fx: 'x', x: 'series' } : { x: 'x' };
  return {
    ...size,
    ...MARGINS,
    ...layout,
    ...(isGrouped
      ? { fx: { ...categories, ...GROUP_SCALE_OPTIONS, axis: 'bottom' }, x: createSeriesScale(chart) }
      : { x: categories }),
    y: createValueAxis(chart),
    marks: [
      Plot.barY(chart.points, {
        ...positionChannels,
        y: 'value',
        order: [...chart.series],
        ...createFillOptions(chart),
      }),
      Plot.ruleY([0], { strokeOpacity: 0.3 }),
    ],
  };
}

function createHorizontalBarOptions(chart: ChartModel, spec: Spec<'bar'>, size: Size): Plot.PlotOptions {
  const isGrouped = chart.series.length > 1 && !spec.stacked;
  const bandHeight = isGrouped ? chart.series.length * LINE_HEIGHT : BAND_HEIGHT;
  const { y: categories, ...layout } = createLeftCategoryAxis(
    chart.categories,
    spec.xLabel ?? spec.x,
    size,
    bandHeight,
  );
  const positionChannels = isGrouped ? { fy: 'x', y: 'series' } : { y: 'x' };
  return {
    ...MARGINS,
    ...layout,
    ...(isGrouped
      ? { fy: { ...categories, ...GROUP_SCALE_OPTIONS, axis: 'left' }, y: createSeriesScale(chart) }
      : { y: categories }),
    x: { ...createValueAxis(chart), labelAnchor: 'center', labelOffset: 38 },
    marks: [
      Plot.barX(chart.points, {
        ...positionChannels,
        x: 'value',
        order: [...chart.series],
        ...createFillOptions(chart),
      }),
      Plot.ruleX([0], { strokeOpacity: 0.3 }),
    ],
  };
}

function createHeatmapOptions(chart: ChartModel, spec: Spec<'heatmap'>, size: Size): Plot.PlotOptions {
  const { y, ...layout } = createLeftCategoryAxis(chart.series, spec.yLabel ?? spec.y, size, BAND_HEIGHT);
  const { x, marginBottom } = createBottomCategoryAxis(
    chart.categories,
    spec.xLabel ?? spec.x,
    size,
    layout.marginLeft,
  );
  return {
    ...MARGINS,
    ...layout,
    marginBottom,
    x: { ...x, padding: 0.04 },
    y: { ...y, padding: 0.04 },
    marks: [
      Plot.cell(chart.points, { x: 'x', y: 'series', ...createFillOptions(chart), fill: 'value', rx: 2 }),
    ],
  };
}

function createFillOptions(chart: ChartModel): Plot.MarkOptions {
  return { fill: 'series', title: createTooltipFormatter(chart), tip: TOOLTIP_OPTIONS };
}

function createSeriesScale({ series }: ChartModel): Plot.ScaleOptions {
  return {
    type: 'band',
    domain: series,
    axis: null,
    paddingInner: 0.08,
    paddingOuter: 0.15 * series.length,
    round: false,
  };
}

function createValueAxis(chart: ChartModel): Plot.ScaleOptions {
  return {
    ...AXIS_DEFAULTS,
    label: getValueLabel(chart),
    // With a zero-width domain, the scale centres zero, and every bar would fill the height.
    ...(chart.points.every(({ value }) => !value) && { domain: [0, 1] }),
    grid: true,
    nice: 5,
    tickFormat: formatTick,
    ticks: 5,
  };
}

function createContinuousAxis(chart: ChartModel, label: string, { width }: Size): Plot.PlotOptions {
  const { points } = chart;
  const x = {
    ...AXIS_DEFAULTS,
    label,
    labelAnchor: 'center',
    ticks: Math.max(2, Math.floor(width / 110)),
  } as const;
  if (points[0]?.x instanceof Date)
    return {
      x: { ...x, ...createTimeAxis(chart, label, width - MARGINS.marginLeft - TIME_MARGIN_RIGHT) },
      marginRight: TIME_MARGIN_RIGHT,
      marginBottom: MARGINS.marginBottom + FONT_SIZE,
    };
  const hasOnlyIntegers = points.every((point) => Number.isInteger(point.x));
  const hasOnlyYears =
    hasOnlyIntegers && points.every((point) => Number(point.x) >= 1000 && Number(point.x) < 3000);
  const tickFormat = (tick: number): string =>
    hasOnlyIntegers && !Number.isInteger(tick) ? '' : hasOnlyYears ? String(tick) : formatTick(tick);
  return { x: { ...x, tickFormat } };
}

/** Labels that do not fit horizontally are rotated. If they would still overlap, only every nth is drawn. */
function createBottomCategoryAxis(
  domain: readonly string[],
  label: string,
  { width, height }: Size,
  marginLeft = MARGINS.marginLeft,
): Plot.PlotOptions {
  const availableWidth = width - marginLeft - MARGINS.marginRight;
  const isRotated = measureWidestLabel(domain) + 6 > availableWidth / domain.length;
  const maxLength = isRotated ? MAX_ROTATED_TICK_LENGTH : MAX_TICK_LENGTH;
  const extraHeight = isRotated ? Math.round(measureWidestLabel(domain, maxLength) * Math.SQRT1_2) : 0;
  return {
    height: height + extraHeight,
    marginBottom: MARGINS.marginBottom + extraHeight,
    x: {
      ...createCategoryAxis(domain, label, availableWidth / (isRotated ? LINE_HEIGHT + 6 : 1), maxLength),
      labelAnchor: 'center',
      tickRotate: isRotated ? -45 : 0,
    },
  };
}

function createLeftCategoryAxis(
  domain: readonly string[],
  label: string,
  size: Size,
  bandHeight: number,
): Plot.PlotOptions {
  const verticalMargins = MARGINS.marginTop + MARGINS.marginBottom;
  const height = Math.max(
    Math.min(size.height, domain.length * bandHeight * 2 + verticalMargins),
    Math.min(MAX_HEIGHT, domain.length * bandHeight + verticalMargins),
  );
  const maxLength = Math.min(MAX_TICK_LENGTH, Math.floor(size.width / 22));
  return {
    width: size.width,
    height,
    marginLeft: measureWidestLabel(domain, maxLength) + 16,
    y: {
      ...createCategoryAxis(domain, label, (height - verticalMargins) / LINE_HEIGHT, maxLength),
      labelAnchor: 'top',
    },
  };
}

function createCategoryAxis(
  domain: readonly string[],
  label: string,
  maxTickCount: number,
  maxLength = MAX_TICK_LENGTH,
): Plot.ScaleOptions {
  const tickLabels = shortenLabels(domain, maxLength);
  const labelByCategory = new Map(domain.map((category, index) => [category, tickLabels[index]]));
  const stride = Math.ceil(domain.length / Math.max(1, maxTickCount));
  return {
    ...AXIS_DEFAULTS,
    type: 'band',
    domain,
    label,
    padding: 0.25,
    round: false,
    ticks: domain.filter((_, index) => index % stride === 0),
    tickFormat: (category: string) => labelByCategory.get(category),
  };
}

function measureWidestLabel(domain: readonly string[], maxLength = MAX_TICK_LENGTH): number {
  return Math.max(...shortenLabels(domain, maxLength).map(measureTextWidth));
}
