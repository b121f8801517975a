import { createLazyLoader } from '../../microkernel/index.ts';

/** Lazily loads the engine's inspector and the accessible-name library. */
export const loadInspectorModule = createLazyLoader(() => import('./engine/inspect/inspector.ts'));
