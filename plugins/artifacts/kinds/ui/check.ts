import type { ProjectValidator } from '../project.ts';
import { loadUi } from './load.ts';

export const check: ProjectValidator = async (project) => {
  await loadUi(project);
};
