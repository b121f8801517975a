import { toBytes } from '../../microkernel/index.ts';
import type { ArtifactViewer } from '../artifacts/contract.ts';

/** A plugin's view is validated and rendered as a single-file `ui` artifact. */
export function createViewProject(title: string, view: string): Parameters<ArtifactViewer['preview']>[0] {
  return { kind: 'ui', title, entrypoint: 'view', files: new Map([['view', toBytes(view)]]) };
}
