import { createLazyLoader } from '../../microkernel/index.ts';

/** Lazily loads the engine's editor and its parsers. */
export const loadEditorModule = createLazyLoader(() => import('./engine/editor.ts'));
