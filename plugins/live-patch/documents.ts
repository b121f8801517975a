import { parseUserJson, readUnicodeFile, requireListField } from '../../lib/json/user-json.ts';
import { OsError } from '../../microkernel/index.ts';
import { MAX_PATCH_BYTES } from './engine/limits.ts';
import { formatOperationCss, type PatchOperation } from './engine/operations/operations.ts';

const ROOT_SELECTOR = '[data-live-patch-surface]';

/** Larger than `MAX_PATCH_BYTES`, because a saved document is indented. */
const MAX_DOCUMENT_SIZE = 4 * MAX_PATCH_BYTES;

function assertDocumentSize(size: number): void {
  if (size > MAX_DOCUMENT_SIZE)
    throw new OsError('limit', `A patch holds at most ${MAX_PATCH_BYTES / 1024} KiB.`);
}

export async function readPatchFile(file: Blob): Promise<unknown> {
  assertDocumentSize(file.size);
  const document = parsePatchDocument(await readUnicodeFile(file));
  requireListField(document, 'operations', 'That file', 'a patch');
  return document;
}

/** Parses a pasted patch document, optionally inside a Markdown code fence. */
export function parsePatchDocument(text: string): unknown {
  assertDocumentSize(text.length);
  const trimmed = text.trim();
  const fenced = /^[[{]/.test(trimmed) ? undefined : /```\w*\s([^]*)```/.exec(trimmed)?.[1];
  return parseUserJson(fenced ?? trimmed, 'The patch');
}

/** The style operations as plain CSS, for moving a patch into an app's source. Empty if there are none. */
export function exportStylesAsCss(operations: readonly PatchOperation[]): string {
  const blocks = operations.flatMap((operation) => {
    const rules = formatOperationCss(operation);
    if (rules === undefined) return [];
    const { region, selector } = operation;
    if (selector?.includes('>>>')) {
      return `/* Inside a shadow root, which a page's style sheet cannot reach:\n${`${selector}\n${rules}`.replaceAll('*/', '* /')} */`;
    }
    const scopes = [
      region === undefined ? ROOT_SELECTOR : `[data-live-region="${CSS.escape(region)}"]`,
      ...(selector ? [selector] : []),
    ];
    const importantRules = rules.replaceAll(/;(?= [\w-]+: | \}$)/gm, ' !important;');
    return scopes.reduceRight(
      (body, scope) => `@scope (${scope}) {\n${body.replaceAll(/^/gm, '  ')}\n}`,
      importantRules,
    );
  });
  const note = blocks.some((block) => block.includes(ROOT_SELECTOR))
    ? [`/* ${ROOT_SELECTOR} is the surface's root. Put your own selector in its place. */`]
    : [];
  return blocks.length > 0 ? `${[...note, ...blocks].join('\n\n')}\n` : '';
}
