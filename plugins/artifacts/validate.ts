import type { Bytes } from '../../lib/bytes/bytes.ts';
import { createLazyLoader, OsError } from '../../microkernel/index.ts';
import type { RevisionDraft } from './draft.ts';
import { KIND_MODULES } from './kinds/index.ts';

const loadScanner = createLazyLoader(() => import('../../lib/secrets/scan.ts'));

/**
 * Throws if `draft` contains a likely secret or violates its kind's grammar. `loadUnchangedFiles` returns the
 * files that it inherits.
 */
export async function validateDraft(
  draft: RevisionDraft,
  loadUnchangedFiles: () => Promise<ReadonlyMap<string, Bytes>>,
): Promise<void> {
  const { findSecret } = await loadScanner();
  const assertNoSecret = async (
    content: string | Bytes,
    describeLocation: (line: number) => string,
  ): Promise<void> => {
    const match = await findSecret(content);
    if (!match) return;
    throw new OsError(
      'invalid-input',
      `Not saved: ${describeLocation(match.line)} holds a likely secret (${match.kind}). Use a placeholder such as YOUR_API_KEY.`,
    );
  };
  await assertNoSecret(draft.title, () => 'the title');
  await assertNoSecret(draft.summary, () => 'the summary');
  // Scan the paths first, so that an error message never quotes a path that contains a secret.
  await assertNoSecret([...draft.newContents.keys()].join('\n'), (line) => `the path of file ${line}`);
  for (const [path, bytes] of draft.newContents)
    await assertNoSecret(bytes, (line) => `line ${line} of "${path}"`);

  const { check } = (await KIND_MODULES[draft.kind].check?.()) ?? {};
  if (check)
    await check({
      title: draft.title,
      entrypoint: draft.entrypoint,
      files: new Map([...(await loadUnchangedFiles()), ...draft.newContents]),
    });
}
