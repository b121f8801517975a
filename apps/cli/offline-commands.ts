// Commands that need no tab. Each lazy-loads its implementation.
import { Option, type Command } from 'commander';
import { getErrorMessage } from '../../microkernel/index.ts';
import type { AuditOptions } from './audit/index.ts';
import { requireVite } from './build/require-vite.ts';
import { printText } from './terminal.ts';

/** Lets a script distinguish a finding (exit code 1) from a check that could not run (exit code 2). */
function withExitCodes(command: Command, finding: string): Command {
  return command
    .addHelpText('after', `\nIt exits with 1 if ${finding}, and with 2 if it could not check.`)
    .exitOverride(({ exitCode }) => process.exit(exitCode && 2));
}

async function runWithExitCode(command: Command, callback: () => Promise<number>): Promise<void> {
  process.exitCode = await callback().catch((error: unknown) => command.error(getErrorMessage(error)));
}

export function addOfflineCommands(program: Command): void {
  program
    .command('build')
    .description('Build a custom desktop, as static files, from one config.')
    .argument('[config]', 'a module whose default export is defineDesktop(…)', 'webgpu-os.config.ts')
    .option('--out <folder>', 'where to write it', 'dist')
    .action(async (config: string, { out: outputPath }: { out: string }) => {
      await requireVite();
      await (await import('./build/desktop.ts')).buildDesktop(config, outputPath);
      printText(`Wrote ${outputPath}. Try it with: webgpu-os serve ${outputPath}`);
    });

  program
    .command('pack')
    .description('Bundle a plugin as a ZIP that an operator can install in the sandbox.')
    .argument('<module>', 'its default export is definePlugin(…)')
    .option('--out <file>', 'where to write it (default: its id, and .zip)')
    .action(async (entry: string, { out: outputPath }: { out?: string }) => {
      await requireVite();
      printText(`Wrote ${await (await import('./build/pack.ts')).packPlugin(entry, outputPath)}`);
    });

  const createFormatOption = (name: string, description: string, ...conflictingOptions: string[]): Option =>
    new Option(`--${name}`, description).conflicts(conflictingOptions);
  withExitCodes(program.command('audit'), 'authority grew')
    .description('Print all declared authority, without starting a plugin.')
    .argument('[module...]', 'a desktop config, in place of the stock one; or plugins and ZIPs, to add to it')
    .addOption(createFormatOption('json', 'print the report that --diff reads', 'markdown', 'reference'))
    .addOption(createFormatOption('markdown', 'print the tables as Markdown', 'reference', 'diff'))
    .addOption(createFormatOption('reference', 'print each syscall with its fields, as Markdown', 'diff'))
    .option('--diff <file>', 'name what has grown since that report')
    .action((modules: string[], options: AuditOptions, command: Command) =>
      runWithExitCode(command, async () => (await import('./audit/index.ts')).runAudit(modules, options)),
    );

  withExitCodes(program.command('verify'), 'a record is bad')
    .description('Check a backup’s patches, receipts, revisions and journal, offline.')
    .argument('<file>', 'the ZIP, or the folder')
    .action((file: string, _: unknown, command: Command) =>
      runWithExitCode(command, async () => (await import('./verify.ts')).verifyBackup(file)),
    );
}
