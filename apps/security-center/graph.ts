// The capability graph's data model: which principal holds each capability, and which plugin provides it.
import { DOMAINS } from '../../microkernel/index.ts';
import { PLUGINS_FACULTY } from '../../plugins/sandbox/contract.ts';
import type { AgentDetails, DeclaredAuthority } from '../../plugins/tool-firewall/contract.ts';

export const GRAPH_COLUMN_TITLES = ['Agents and apps', 'Faculties', 'Plugins', 'Domains'] as const;

export interface GraphNode {
  readonly key: string;
  readonly title: string;
  readonly column: number;
  readonly kind: DeclaredAuthority['kind'] | 'agent' | 'faculty' | 'domain';
}

export interface AuthorityGraph {
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly (readonly [from: GraphNode, to: GraphNode])[];
}

export function buildAuthorityGraph(
  system: readonly DeclaredAuthority[],
  agents: readonly AgentDetails[],
): AuthorityGraph {
  const faculties = system.flatMap(({ id, provides }) =>
    provides.faculties.map((faculty) => ({ ...faculty, owner: id })),
  );
  const unsandboxedAgents = agents.filter(
    (agent) => !system.some(({ id, kind }) => kind === 'sandboxed' && id === agent.id),
  );
  const nodes: GraphNode[] = [
    ...unsandboxedAgents.map(({ id, title }) => ({
      key: `agent:${id}`,
      title,
      column: 0,
      kind: 'agent' as const,
    })),
    ...system.map(({ id, title, kind }) => ({ key: id, title, column: kind === 'plugin' ? 2 : 0, kind })),
    ...faculties.map(({ name }) => ({
      key: `faculty:${name}`,
      title: name,
      column: 1,
      kind: 'faculty' as const,
    })),
    ...DOMAINS.map((domain) => ({
      key: `domain:${domain}`,
      title: domain,
      column: 3,
      kind: 'domain' as const,
    })),
  ];
  const findProviderId = (name: string): string | undefined =>
    system.find(
      ({ provides }) =>
        provides.services.includes(name) || provides.syscalls.some((syscall) => syscall.name === name),
    )?.id;
  const getFacultyKey = (syscall: string): string =>
    `faculty:${faculties.find(({ allow, ask }) => [...allow, ...ask].includes(syscall))?.name}`;
  const links = [
    ...unsandboxedAgents.flatMap(({ id, faculties: heldFaculties }) =>
      heldFaculties.map(({ name }) => [`agent:${id}`, `faculty:${name}`]),
    ),
    ...faculties.map(({ name, owner }) => [`faculty:${name}`, owner]),
    ...system.flatMap(({ id, kind, domains, provides, uses }) => [
      ...(kind === 'sandboxed' && provides.syscalls.length > 0 ? [[`faculty:${PLUGINS_FACULTY}`, id]] : []),
      ...uses.syscalls.map(({ syscall }) => [
        id,
        kind === 'sandboxed' ? getFacultyKey(syscall) : findProviderId(syscall),
      ]),
      ...uses.services.map(({ name }) => [id, findProviderId(name)]),
      ...(kind === 'plugin' ? domains.map((domain) => [id, `domain:${domain}`]) : []),
    ]),
  ];
  const nodesByKey = new Map<string | undefined, GraphNode>(nodes.map((node) => [node.key, node]));
  const edges = [...new Map(links.map((link) => [link.join(' '), link])).values()].flatMap(
    ([fromKey, toKey]) => {
      const [from, to] = [nodesByKey.get(fromKey), nodesByKey.get(toKey)];
      return from && to ? [[from, to] as const] : [];
    },
  );
  return { nodes, edges };
}

/** The edges incident to `node`, and every left-to-right path into or out of it. */
export function findConnectedEdges(
  { edges }: AuthorityGraph,
  node: GraphNode,
): Set<AuthorityGraph['edges'][number]> {
  const forwardEdges = edges.filter(([from, to]) => from.column < to.column);
  const traverseEdges = (start: GraphNode, sourceIndex: 0 | 1, targetIndex: 0 | 1): AuthorityGraph['edges'] =>
    forwardEdges
      .filter((edge) => edge[sourceIndex] === start)
      .flatMap((edge) => [edge, ...traverseEdges(edge[targetIndex], sourceIndex, targetIndex)]);
  return new Set([
    ...edges.filter((edge) => edge.includes(node)),
    ...traverseEdges(node, 0, 1),
    ...traverseEdges(node, 1, 0),
  ]);
}
