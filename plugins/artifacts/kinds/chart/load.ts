// Normalises every chart type to one validated list of points. This module does no rendering.
import { isMissingCell } from '../../../../lib/tables/columns.ts';
import type { TypedTable } from '../../../../lib/tables/table.ts';
import { truncate, pluralize } from '../../../../lib/text/text.ts';
import { loadData, type LoadedData } from '../declarative/data.ts';
import {
  parseEntrypointJson,
  createValidationError,
  parseWithPath,
  type JsonPath,
} from '../declarative/grammar.ts';
import { MAX_BAR_GROUPS, MAX_CHART_POINTS, MAX_CHART_SERIES } from '../limits.ts';
import type { ArtifactProject } from '../project.ts';
import {
  getCategories,
  getField,
  findSharedUnit,
  parseNumbers,
  orderCategories,
  parsePositions,
  type ChartField,
  type AxisValue,
  type TimeAxis,
} from './fields.ts';
import { ChartSpec } from './spec.ts';

export interface ChartPoint {
  readonly x: AxisValue;
  /** A pie's slice and a heatmap's row count as series. */
  readonly series: string;
  readonly value: number;
  /** The source text of `x`. */
  readonly xText: string;
  readonly label?: string;
}

export interface ChartModel {
  readonly spec: ChartSpec;
  readonly points: readonly ChartPoint[];
  /** The values of a categorical x axis: in time order if they are dates, and otherwise in the data's order. */
  readonly categories: readonly string[];
  /** In order of first appearance, except a heatmap's rows, which are ordered as `categories`. */
  readonly series: readonly string[];
  /** The unit of the values, or empty. */
  readonly unit: string;
  /** How a time axis is to be read. */
  readonly timeAxis?: TimeAxis;
  readonly notes: readonly string[];
}

export async function loadChart(project: ArtifactProject): Promise<LoadedData<ChartModel>> {
  return loadChartSpec(project, parseWithPath(ChartSpec, parseEntrypointJson(project), []), []);
}

export function loadChartSpec(
  project: ArtifactProject,
  spec: ChartSpec,
  path: JsonPath,
): Promise<LoadedData<ChartModel>> {
  return loadData(project, spec, path, (table) => buildChart(spec, table, path));
}

function buildChart(spec: ChartSpec, table: TypedTable, path: JsonPath): ChartModel {
  if (table.rows.length === 0) throw createValidationError(path, 'the data has no rows');
  const x =
    spec.type === 'pie'
      ? getField(table, spec.label, [...path, 'label'])
      : getField(table, spec.x, [...path, 'x']);
  const isContinuous = spec.type === 'line' || spec.type === 'area' || spec.type === 'scatter';
  const { positions, timeAxis } = isContinuous
    ? parsePositions(x, spec.type !== 'scatter')
    : { positions: getCategories(x) };
  const { points: rawPoints, unit } = buildPoints(spec, table, path, x, positions);
  const points = spec.type === 'scatter' ? rawPoints : aggregatePoints(rawPoints, spec.aggregate, path);
  const series =
    spec.type === 'heatmap'
      ? orderCategories(getField(table, spec.y, [...path, 'y']))
      : [...new Set(points.map((point) => point.series))];
  if (points.length > MAX_CHART_POINTS)
    throw createValidationError(
      path,
      `${pluralize(points.length, 'point')} are more than the limit of ${MAX_CHART_POINTS}. Summarise the data.`,
      'limit',
    );
  if (spec.type !== 'heatmap' && series.length > MAX_CHART_SERIES)
    throw createValidationError(
      [...path, spec.type === 'pie' ? 'label' : 'series'],
      `${series.length} different values are more than the limit of ${MAX_CHART_SERIES}. Group the small ones, or use one series of bars.`,
      'limit',
    );
  if (
    spec.type === 'bar' &&
    !spec.stacked &&
    series.length > 1 &&
    new Set(points.map(({ x }) => x)).size > MAX_BAR_GROUPS
  )
    throw createValidationError(
      [...path, 'x'],
      `more than ${MAX_BAR_GROUPS} groups of bars. Stack them, or use a line chart.`,
      'limit',
    );
  if (points.every(({ value }) => Number.isNaN(value)))
    throw createValidationError(path, 'the data has no numbers to draw');
  if (
    spec.type === 'pie' &&
    (points.some(({ value }) => value < 0) || !points.some(({ value }) => value > 0))
  )
    throw createValidationError(
      [...path, 'value'],
      `a pie needs "${spec.value}" to have no negative value and a sum above zero`,
    );

  const notes: string[] = [];
  const missingValueCount = rawPoints.filter(({ value }) => Number.isNaN(value)).length;
  if (missingValueCount > 0)
    notes.push(`${pluralize(missingValueCount, 'missing value is', 'missing values are')} not drawn.`);
  const skippedRowCount = table.rows.length - rawPoints.length / getMeasureNames(spec).length;
  if (skippedRowCount > 0)
    notes.push(`${pluralize(skippedRowCount, 'row has', 'rows have')} no x value and cannot be drawn.`);
  const categories = typeof points[0]?.x === 'string' ? orderCategories(x) : [];
  return { spec, points, categories, series, unit, timeAxis, notes };
}

export function getMeasureNames(spec: ChartSpec): string[] {
  return 'value' in spec ? [spec.value] : [spec.y].flat();
}

function buildPoints(
  spec: ChartSpec,
  table: TypedTable,
  path: JsonPath,
  x: ChartField,
  positions: readonly (AxisValue | undefined)[],
): { points: ChartPoint[]; unit: string } {
  const resolveField = (key: string, name: string): ChartField => getField(table, name, [...path, key]);
  const groupField =
    spec.type === 'pie'
      ? x
      : spec.type === 'heatmap'
        ? resolveField('y', spec.y)
        : spec.series && resolveField('series', spec.series);
  const groups = groupField ? getCategories(groupField) : undefined;
  const labels = spec.type === 'scatter' && spec.label ? resolveField('label', spec.label).cells : undefined;
  const measures = getMeasureNames(spec);
  if (groups && measures.length > 1)
    throw createValidationError([...path, 'series'], 'give either "series" or several "y" fields');

  const fields = measures.map((measure) => resolveField('value' in spec ? 'value' : 'y', measure));
  const isCount = spec.type !== 'scatter' && spec.aggregate === 'count';
  const unit = isCount ? undefined : findSharedUnit(fields);
  const points = fields.flatMap((field) => {
    const values = isCount
      ? field.cells.map((cell) => Number(!isMissingCell(cell, field.format.type)))
      : parseNumbers(field, unit);
    return values.flatMap((value, row) => {
      const position = positions[row];
      if (position === undefined) return [];
      return {
        x: position,
        xText: x.cells[row] ?? '',
        series: groups?.[row] ?? field.name,
        value,
        label: labels?.[row],
      };
    });
  });
  return { points, unit: unit ?? '' };
}

/** Points with the same `x` and series would overlap, so the specification must set `aggregate`. */
function aggregatePoints(
  points: ChartPoint[],
  aggregate: 'sum' | 'mean' | 'count' | undefined,
  path: JsonPath,
): ChartPoint[] {
  const groups = Map.groupBy(points, ({ x, series }) => JSON.stringify([x, series]));
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    if (!first || group.length === 1) return group;
    if (!aggregate)
      throw createValidationError(
        [...path, 'aggregate'],
        `${group.length} rows share the x value "${truncate(first.xText, 40)}". Set "aggregate" to "sum", "mean" or "count", or split them into series.`,
      );
    const values = group.map(({ value }) => value).filter((value) => !Number.isNaN(value));
    const sum = values.length > 0 ? values.reduce((total, value) => total + value) : NaN;
    return { ...first, value: aggregate === 'mean' ? sum / values.length : sum };
  });
}
