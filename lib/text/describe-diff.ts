import { tryDecodeUtf8, type Bytes } from '../bytes/bytes.ts';
import { pluralize } from './text.ts';

/** One hunk, in the shape that an approval card lists. */
export interface DiffHunk {
  readonly label: string;
  readonly before: string;
  readonly after: string;
  readonly context?: { readonly before: string; readonly after: string };
}

const CONTEXT_LINE_COUNT = 2;
/**
 * On timeout, everything from the first to the last differing line becomes one hunk, which is coarser but
 * complete.
 */
const DIFF_TIMEOUT_MS = 250;

interface DiffRun {
  readonly value: readonly string[];
  readonly added?: boolean;
  readonly removed?: boolean;
}

/**
 * Returns every difference between two versions of the file `name`, untruncated. An undefined version means
 * that the file does not exist.
 */
export async function describeDiff(
  name: string,
  before: string | Bytes | undefined,
  after: string | Bytes | undefined,
): Promise<DiffHunk[]> {
  const [oldText, newText] = [before, after].map((content) =>
    content === undefined ? '' : tryDecodeUtf8(content),
  );
  if (before === undefined || after === undefined || oldText === undefined || newText === undefined) {
    const verb = before === undefined ? 'Add' : after === undefined ? 'Remove' : 'Replace';
    const describeBinary = (content: string | Bytes = ''): string =>
      `${pluralize(content.length, 'byte')} that are not text`;
    return [
      {
        label: `${verb} ${name}`,
        before: oldText ?? describeBinary(before),
        after: newText ?? describeBinary(after),
      },
    ];
  }
  const runs = await diffLines(splitLines(oldText), splitLines(newText));
  const hunks: DiffHunk[] = [];
  let lineNumber = 1;
  for (let index = 0; index < runs.length; index++) {
    const start = index;
    while (runs[index]?.added || runs[index]?.removed) index++;
    const changed = runs.slice(start, index);
    const [removed, added] = [
      changed.flatMap((run) => (run.removed ? run.value : [])),
      changed.flatMap((run) => (run.added ? run.value : [])),
    ];
    if (changed.length > 0)
      hunks.push(
        buildHunk(`${name}, ${formatRange(lineNumber, removed.length)}`, removed, added, [
          runs[start - 1],
          runs[index],
        ]),
      );
    lineNumber += removed.length + (runs[index]?.value.length ?? 0);
  }
  return hunks;
}

/** Each line keeps its ending, so that a change of line endings is a difference. */
function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

async function diffLines(before: string[], after: string[]): Promise<DiffRun[]> {
  const { diffArrays } = await import('diff');
  const runs = diffArrays(before, after, { timeout: DIFF_TIMEOUT_MS });
  if (runs) return runs;
  const minLength = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < minLength && before[start] === after[start]) start++;
  while (end < minLength - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  return [
    { value: before.slice(0, start) },
    { value: before.slice(start, before.length - end), removed: true },
    { value: after.slice(start, after.length - end), added: true },
    { value: before.slice(before.length - end) },
  ];
}

function formatRange(firstLine: number, lineCount: number): string {
  if (lineCount === 0) return firstLine === 1 ? 'at the start' : `after line ${firstLine - 1}`;
  return lineCount === 1 ? `line ${firstLine}` : `lines ${firstLine} to ${firstLine + lineCount - 1}`;
}

function buildHunk(
  range: string,
  removed: readonly string[],
  added: readonly string[],
  [preceding, following]: readonly (DiffRun | undefined)[],
): DiffHunk {
  const joinLines = (lines: readonly string[] = []): string => lines.join('').replace(/\r?\n$/, '');
  const [before, after] = [joinLines(removed), joinLines(added)];
  const isBlank = (before + after).trim() === '';
  const isSameText = before.replaceAll('\r\n', '\n') === after.replaceAll('\r\n', '\n');
  return {
    label: range + (isBlank ? ': blank lines' : isSameText ? ': line endings' : ''),
    before,
    after,
    context: {
      before: joinLines(preceding?.value.slice(-CONTEXT_LINE_COUNT)),
      after: joinLines(following?.value.slice(0, CONTEXT_LINE_COUNT)),
    },
  };
}
