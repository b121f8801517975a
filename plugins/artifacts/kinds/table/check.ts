import type { ProjectValidator } from '../project.ts';
import { loadTable } from './load.ts';

export const check: ProjectValidator = async (project) => {
  await loadTable(project);
};
