import type { ArtifactKind } from './project.ts';

/** The default entrypoint filename for each kind. */
export const DEFAULT_FILENAMES: Record<ArtifactKind, string> = {
  document: 'document.md',
  code: 'code.txt',
  data: 'data.json',
  table: 'table.csv',
  chart: 'chart.json',
  ui: 'ui.json',
  web: 'index.html',
};
