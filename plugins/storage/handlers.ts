import type { HandlerContext } from '../../microkernel/index.ts';
import { createBackupService } from './backup/index.ts';
import { FileAccessController } from './file-access.ts';
import { handleLabelSyscall } from './label-syscall.ts';
import { handleReadingSyscalls } from './reading-syscalls.ts';
import { handleBinSyscalls, RecycleBin } from './recycle-bin.ts';
import { handleRelocatingSyscalls } from './relocating-syscalls.ts';
import type { BackupService, ConfinedFiles } from './services.ts';
import type { PathOwnership } from './path-ownership.ts';
import { handleWritingSyscalls } from './writing-syscalls.ts';

/**
 * The syscalls, the Recycle Bin and backups. Loaded lazily: other plugins store their records without them.
 */
export function registerStorageHandlers(
  context: HandlerContext,
  allFiles: ConfinedFiles,
  pathOwnership: PathOwnership,
): { bin: RecycleBin; backups: BackupService } {
  const access = new FileAccessController(allFiles, pathOwnership);
  const bin = new RecycleBin(allFiles, pathOwnership, context.environment);
  handleReadingSyscalls(context, access);
  handleWritingSyscalls(context, access);
  handleRelocatingSyscalls(context, access, bin);
  handleLabelSyscall(context, access);
  handleBinSyscalls(context, bin, allFiles);
  return { bin, backups: createBackupService(context, access, bin) };
}
