// The handlers that modify a surface or its history. Loaded lazily, so a page that is only inspected never
// loads them.
import type { HandlerContext } from '../../../microkernel/index.ts';
import { commit, history, preview, recover, rollback, stage } from '../contract.ts';
import type { LivePatchContext } from '../workspace.ts';
import { createCommitHandler } from './commit.ts';
import { createHistoryHandler } from './history.ts';
import { createPreviewHandler } from './preview.ts';
import { createRecoverHandler } from './recover.ts';
import { createRollbackHandler } from './rollback.ts';
import { createStageHandler } from './stage.ts';

export { createPatchRecovery } from '../ledger/recovery.ts';
export { reconcileTabs, recordEndedPatches } from '../surfaces/tab-history.ts';

export function registerMutationHandlers(context: HandlerContext, workspace: LivePatchContext): void {
  context.handle(stage, createStageHandler(workspace));
  context.handle(preview, createPreviewHandler(workspace));
  context.handle(commit, createCommitHandler(workspace));
  context.handle(rollback, createRollbackHandler(workspace));
  context.handle(history, createHistoryHandler(workspace));
  context.handle(recover, createRecoverHandler(workspace));
}
