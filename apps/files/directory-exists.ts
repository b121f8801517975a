import { isCoveringScope, unwrap, type Client } from '../../microkernel/index.ts';
import { ARTIFACTS_TREE } from '../../plugins/artifacts/contract.ts';
import { getParentPath, listFiles, WORKSPACE_DIRECTORY } from '../../plugins/storage/contract.ts';

export async function directoryExists(operator: Client, path: string): Promise<boolean> {
  // These are created by the first write below them.
  if (isCoveringScope(path, WORKSPACE_DIRECTORY) || path === ARTIFACTS_TREE) return true;
  const result = await operator.call(listFiles, { path: getParentPath(path) });
  if (!result.ok && result.error.code === 'not-found') return false;
  return unwrap(result).entries.some((entry) => entry.kind === 'folder' && entry.path === path);
}
