import type { ArtifactRenderer } from '../project.ts';
import { loadTable } from './load.ts';
import { renderTable } from './view.ts';

export const render: ArtifactRenderer = async (project, canvas) =>
  renderTable(await loadTable(project), project.title, canvas.element, canvas);
