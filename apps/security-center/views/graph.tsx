import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { StatusBadge } from '../../../lib/ui/components.tsx';
import { useSubscription } from '../../../lib/ui/hooks.ts';
import type { PluginContext } from '../../../microkernel/index.ts';
import { Oversight } from '../../../plugins/tool-firewall/contract.ts';
import {
  GRAPH_COLUMN_TITLES,
  findConnectedEdges,
  buildAuthorityGraph,
  type AuthorityGraph,
  type GraphNode,
} from '../graph.ts';
import './graph.css';
import { ManifestDetails, DetailRow, DetailList, type AuthorityUsage } from './manifest-card.tsx';
import { useAuthorityUsage } from './manifests.tsx';
import { PageSection } from './components.tsx';

const ROW_HEIGHT_PX = 32;
/** Left edge and width of each column, as percentages of the diagram's width. */
const COLUMN_BOUNDS = [
  [0, 22],
  [29, 17],
  [56, 21],
  [85, 15],
] as const;

export function GraphView({ context }: { context: PluginContext }): JSX.Element {
  const authorityUsage = useAuthorityUsage(context);
  const oversight = context.resolve(Oversight);
  const graph = buildAuthorityGraph(
    authorityUsage.system,
    useSubscription(oversight.subscribe, () => oversight.agents()),
  );
  const [selectedKey, setSelectedKey] = useState<string>();
  const selectedNode = graph.nodes.find(({ key }) => key === selectedKey);
  return (
    <>
      <p class="muted">Who can reach what. Choose one to follow its lines.</p>
      <GraphDiagram
        graph={graph}
        selectedNode={selectedNode}
        onSelect={({ key }) => setSelectedKey(key === selectedKey ? undefined : key)}
      />
      {selectedNode && <NodeDetails node={selectedNode} graph={graph} authorityUsage={authorityUsage} />}
    </>
  );
}

function GraphDiagram({
  graph,
  selectedNode,
  onSelect,
}: {
  graph: AuthorityGraph;
  selectedNode: GraphNode | undefined;
  onSelect: (node: GraphNode) => void;
}): JSX.Element {
  const columns = GRAPH_COLUMN_TITLES.map((_, column) =>
    graph.nodes.filter((node) => node.column === column),
  );
  const height = ROW_HEIGHT_PX * Math.max(...columns.map(({ length }) => length));
  const getNodePosition = (node: GraphNode): { left: number; right: number; y: number } => {
    const [[left, width] = [0, 0], column = []] = [COLUMN_BOUNDS[node.column], columns[node.column]];
    return { left, right: left + width, y: ((column.indexOf(node) + 0.5) * height) / column.length };
  };
  const getEdgePath = ([source, target]: AuthorityGraph['edges'][number]): string => {
    const [from, to] = [getNodePosition(source), getNodePosition(target)];
    const [start, end] = [
      source.column > target.column ? from.left : from.right,
      source.column < target.column ? to.left : to.right,
    ];
    const controlX = source.column === target.column ? start + 4 : (start + end) / 2;
    return `M${start} ${from.y}C${controlX} ${from.y} ${controlX} ${to.y} ${end} ${to.y}`;
  };
  const highlightedEdges = selectedNode && findConnectedEdges(graph, selectedNode);
  const highlightedNodes = new Set([selectedNode, ...[...(highlightedEdges ?? [])].flat()]);
  return (
    <div>
      <div class="graph-scroll">
        <div class="graph" style={{ height: `${height}px` }}>
          <svg viewBox={`0 0 100 ${height}`} preserveAspectRatio="none" aria-hidden="true">
            {graph.edges.map((edge, index) => (
              <path key={index} d={getEdgePath(edge)} data-lit={highlightedEdges?.has(edge)} />
            ))}
          </svg>
          {COLUMN_BOUNDS.map(([left, width], column) => (
            <div
              key={column}
              role="group"
              aria-label={GRAPH_COLUMN_TITLES[column]}
              style={{ left: `${left}%`, width: `${width}%` }}
            >
              <span class="muted" aria-hidden="true">
                {GRAPH_COLUMN_TITLES[column]}
              </span>
              {columns[column]?.map((node) => (
                <button
                  key={node.key}
                  type="button"
                  title={`${node.title} (${node.kind})`}
                  data-kind={node.kind}
                  data-lit={selectedNode && highlightedNodes.has(node)}
                  aria-pressed={node === selectedNode}
                  onClick={() => onSelect(node)}
                >
                  {node.title}
                  {node.kind === 'agent' && ' (agent)'}
                </button>
              ))}
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}

/** Lists the selected node's edges as text, with its manifest or Faculty details. */
function NodeDetails({
  node,
  graph,
  authorityUsage,
}: {
  node: GraphNode;
  graph: AuthorityGraph;
  authorityUsage: AuthorityUsage;
}): JSX.Element {
  const formatNeighborTitles = (sourceIndex: 0 | 1, targetIndex: 0 | 1): string =>
    graph.edges.flatMap((edge) => (edge[sourceIndex] === node ? edge[targetIndex].title : [])).join(', ') ||
    'nothing';
  const declared = authorityUsage.system.find(({ id }) => id === node.key);
  const faculty = authorityUsage.system
    .flatMap(({ provides }) => provides.faculties)
    .find(({ name }) => `faculty:${name}` === node.key);
  return (
    <PageSection
      title={node.title}
      note={`Reaches ${formatNeighborTitles(0, 1)}. Reached by ${formatNeighborTitles(1, 0)}.`}
    >
      {declared && <ManifestDetails declared={declared} {...authorityUsage} />}
      {faculty && (
        <DetailList title={`On ${faculty.targets.join(', ')}`}>
          {[...faculty.allow, ...faculty.ask].map((tool) => (
            <DetailRow key={tool} name={tool}>
              {faculty.allow.includes(tool) ? (
                <StatusBadge tone="good">Allowed</StatusBadge>
              ) : (
                <StatusBadge tone="warn">Asks</StatusBadge>
              )}
            </DetailRow>
          ))}
        </DetailList>
      )}
    </PageSection>
  );
}
