import type { TypedTable } from '../../../../lib/tables/table.ts';
import { loadChartSpec, type ChartModel } from '../chart/load.ts';
import { loadData, type LoadedData } from '../declarative/data.ts';
import {
  parseEntrypointJson,
  createValidationError,
  parseWithPath,
  type JsonPath,
} from '../declarative/grammar.ts';
import { MAX_UI_DATA_VIEWS, MAX_UI_DEPTH, MAX_UI_INPUTS, MAX_UI_NODES } from '../limits.ts';
import type { ArtifactProject } from '../project.ts';
import { NodeSpec } from './nodes.ts';

export type UiNode =
  | { type: 'stack' | 'row' | 'tabs'; children: UiNode[] }
  | { type: 'grid'; columns?: number; children: UiNode[] }
  | { type: 'card'; title?: string; children: UiNode[] }
  | { type: 'tab'; label: string; children: UiNode[] }
  | { type: 'table'; title?: string; table: LoadedData<TypedTable> }
  | { type: 'chart'; chart: LoadedData<ChartModel> }
  | Exclude<NodeSpec, { children: unknown } | { type: 'table' | 'chart' }>;

/** Throws at the first validation error, so a huge or very deep tree costs no more than one at the limits. */
export async function loadUi(project: ArtifactProject): Promise<UiNode> {
  const countNode = createLimitCounter(MAX_UI_NODES, 'nodes');
  const countDataView = createLimitCounter(MAX_UI_DATA_VIEWS, 'tables and charts');
  const countInput = createLimitCounter(MAX_UI_INPUTS, 'inputs');
  const inputNames = new Set<string>();

  async function loadNode(
    value: unknown,
    path: JsonPath,
    depth: number,
    isChildOfTabs: boolean,
  ): Promise<UiNode> {
    if (depth > MAX_UI_DEPTH)
      throw createValidationError(path, `nodes are nested more than ${MAX_UI_DEPTH} deep`, 'limit');
    countNode(path);
    const spec = parseWithPath(NodeSpec, value, path);
    if ((spec.type === 'tab') !== isChildOfTabs)
      throw createValidationError(
        [...path, 'type'],
        isChildOfTabs ? 'the children of "tabs" are "tab" nodes' : 'a "tab" belongs directly in "tabs"',
      );
    if ('children' in spec) {
      const children: UiNode[] = [];
      for (const [index, child] of spec.children.entries())
        children.push(await loadNode(child, [...path, 'children', index], depth + 1, spec.type === 'tabs'));
      return { ...spec, children };
    }
    if (spec.type === 'table' || spec.type === 'chart') {
      countDataView(path);
      return spec.type === 'chart'
        ? { type: 'chart', chart: await loadChartSpec(project, spec.chart, [...path, 'chart']) }
        : { type: 'table', title: spec.title, table: await loadData(project, spec, path, (table) => table) };
    }
    if ('name' in spec) {
      countInput(path);
      if (inputNames.has(spec.name))
        throw createValidationError([...path, 'name'], `another input is already named "${spec.name}"`);
      inputNames.add(spec.name);
    }
    return spec;
  }
  return loadNode(parseEntrypointJson(project), [], 1, false);
}

function createLimitCounter(limit: number, itemName: string): (path: JsonPath) => void {
  let count = 0;
  return (path) => {
    if (++count > limit)
      throw createValidationError(path, `an interface has at most ${limit} ${itemName}`, 'limit');
  };
}
