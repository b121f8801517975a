import type { ArtifactRenderer } from '../project.ts';
import { loadChart } from './load.ts';
import { showChart } from './view.ts';

export const render: ArtifactRenderer = async (project, canvas) =>
  showChart(await loadChart(project), project.title, canvas.element, canvas);
