import { diff3Merge } from 'node-diff3';
import * as z from 'zod';
import { decodeEditableText } from '../../lib/text/decode-text.ts';
import { toBytes } from '../../microkernel/index.ts';
import {
  ArtifactReference,
  type ArtifactViewer,
  type LoadedRevision,
} from '../../plugins/artifacts/contract.ts';
import type { DraftCollection } from '../../plugins/storage/contract.ts';

/** Unsaved text by path, and the revision that it is based on. */
export interface ArtifactDraft {
  readonly base: LoadedRevision;
  readonly texts: ReadonlyMap<string, string>;
}

/** An `ArtifactDraft` in the draft store, keyed by artifact id. */
export const StoredDraft = z.strictObject({
  base: ArtifactReference,
  title: z.string(),
  texts: z.array(z.tuple([z.string(), z.string()])),
});
export type StoredDraft = z.infer<typeof StoredDraft>;
export type StoredDrafts = DraftCollection<StoredDraft>;

export function serializeDraft({ base, texts }: ArtifactDraft): StoredDraft {
  const { artifactId, revision, contentHash, title } = base;
  return { base: { artifactId, revision, contentHash }, title, texts: [...texts] };
}

/**
 * If the base revision cannot be loaded, as after a purge, the draft conflicts with `latest` and a merge
 * keeps both texts.
 */
export async function loadDraft(
  stored: StoredDraft,
  latest: ArtifactReference,
  viewer: ArtifactViewer,
): Promise<ArtifactDraft> {
  const texts = new Map(stored.texts);
  const base = await viewer.load(stored.base).catch(async (): Promise<LoadedRevision> => {
    const loaded = await viewer.load(latest);
    return {
      ...loaded,
      ...stored.base,
      files: new Map([...loaded.files].filter(([path]) => !texts.has(path))),
    };
  });
  return { base, texts };
}

export const CONFLICT_MARKER = '<<<<<<< Your draft';

export function getFileText({ files }: LoadedRevision, path: string, encoding?: string): string | undefined {
  return decodeEditableText(files.get(path), encoding)?.text;
}

export function withEdits({ base, texts }: ArtifactDraft): LoadedRevision {
  return {
    ...base,
    files: new Map([...base.files, ...[...texts].map(([path, text]) => [path, toBytes(text)] as const)]),
  };
}

/**
 * Rebases a draft onto `latest` with a three-way merge. Lines that both sides changed are kept between
 * conflict markers.
 */
export function mergeDraft({ base, texts }: ArtifactDraft, latest: LoadedRevision): ArtifactDraft {
  const entries = [...texts].map(([path, mine]): [string, string] => {
    const theirs = getFileText(latest, path);
    if (theirs === undefined) return [path, mine];
    const regions = diff3Merge(
      mine.split('\n'),
      (getFileText(base, path) ?? '').split('\n'),
      theirs.split('\n'),
    );
    const lines = regions.flatMap(({ ok, conflict }) =>
      conflict
        ? [CONFLICT_MARKER, ...conflict.a, '=======', ...conflict.b, `>>>>>>> Revision ${latest.revision}`]
        : (ok ?? []),
    );
    return [path, lines.join('\n')];
  });
  return { base: latest, texts: new Map(entries) };
}
