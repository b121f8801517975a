import type { ProjectValidator } from '../project.ts';
import { loadChart } from './load.ts';

export const check: ProjectValidator = async (project) => {
  await loadChart(project);
};
