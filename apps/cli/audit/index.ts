import { openAsBlob } from 'node:fs';
import { parseUserJson, readUnicodeFile, rejectDuplicateKeys } from '../../../lib/json/user-json.ts';
import { revealHiddenCharacters } from '../../../lib/text/text.ts';
import { describeIssues } from '../../../microkernel/index.ts';
import { withFileContext } from '../build/load.ts';
import { printJson } from '../terminal.ts';
import { renderReference } from './reference.ts';
import { findAddedAuthority, AuditReport, createAuditReport } from './report.ts';
import { createSections } from './sections.ts';
import { loadSystem } from './sources.ts';
import { formatMarkdownSection, formatTextSection, sanitizeLine } from './tables.ts';

export interface AuditOptions {
  readonly json?: boolean;
  readonly markdown?: boolean;
  readonly reference?: boolean;
  readonly diff?: string;
}

/** Returns the exit code. */
export async function runAudit(
  modules: readonly string[],
  { json, markdown, reference, diff }: AuditOptions,
): Promise<number> {
  const baseline = diff === undefined ? undefined : await withFileContext(diff, () => readReport(diff));
  const system = await loadSystem(modules);
  const report = createAuditReport(system);
  const writeOutput = (text: string): boolean => process.stdout.write(revealHiddenCharacters(text));
  if (baseline) {
    const addedAuthority = findAddedAuthority(baseline, report);
    const lines = addedAuthority.map((line) => `  + ${sanitizeLine(line)}\n`).join('');
    if (json) printJson(JSON.stringify({ grown: addedAuthority }, null, 2));
    else
      writeOutput(
        addedAuthority.length > 0
          ? `Authority has grown since ${diff}:\n${lines}`
          : `Authority has not grown since ${diff}.\n`,
      );
    return addedAuthority.length > 0 ? 1 : 0;
  }
  if (json) printJson(JSON.stringify(report, null, 2));
  else if (reference) writeOutput(renderReference(system.manifests));
  else
    writeOutput(
      createSections(report)
        .map(markdown ? formatMarkdownSection : formatTextSection)
        .join('\n'),
    );
  return 0;
}

async function readReport(file: string): Promise<AuditReport> {
  const text = await readUnicodeFile(await openAsBlob(file));
  const parsed = AuditReport.safeParse(parseUserJson(text, 'It'));
  rejectDuplicateKeys(text, 'It');
  if (parsed.success) return parsed.data;
  throw new Error(`${describeIssues(parsed.error)}. Make it with: webgpu-os audit --json`);
}
