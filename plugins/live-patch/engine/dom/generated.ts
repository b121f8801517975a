import { GENERATED_ATTRIBUTE } from './markers.ts';

export interface GeneratedNodeOwner {
  readonly patchId: string;
  /** Orders operations across a surface's patches. */
  readonly rank: number;
}

// Ownership is tracked by node identity, because a host could copy the marker attribute.
const owners = new WeakMap<Node, GeneratedNodeOwner>();
const generatedNodes = new WeakSet<Node>();

export function registerGeneratedElement(root: Element, owner: GeneratedNodeOwner): void {
  root.setAttribute(GENERATED_ATTRIBUTE, '');
  owners.set(root, owner);
  for (const node of [root, ...root.querySelectorAll('*')]) generatedNodes.add(node);
}

/** Defined only for the root element of generated content. */
export function getGeneratedNodeOwner(node: Node): GeneratedNodeOwner | undefined {
  return owners.get(node);
}

export function isGeneratedNode(node: Node): boolean {
  return generatedNodes.has(node);
}
