import type { TypedTable } from '../../../../lib/tables/table.ts';
import { loadFile, type LoadedData } from '../declarative/data.ts';
import { getEntrypointBytes } from '../declarative/grammar.ts';
import type { ArtifactProject } from '../project.ts';

export function loadTable(project: ArtifactProject): Promise<LoadedData<TypedTable>> {
  return loadFile(project, getEntrypointBytes(project), project.entrypoint, (table) => table);
}
