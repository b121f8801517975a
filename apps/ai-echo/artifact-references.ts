import { ArtifactReference } from '../../plugins/artifacts/contract.ts';
import type { ToolCall } from './records.ts';

const ARTIFACT_TOOL_PATTERN = /^(?:artifacts_|os\.ai-echo\.artifacts\.)(\w+)$/;
const REVISION_CREATING_VERBS = new Set(['create', 'update', 'restore']);
const RETAINED_INPUT_FIELDS = new Set([
  'artifactId',
  'kind',
  'title',
  'revision',
  'expectedRevision',
  'path',
  'filename',
  'entrypoint',
]);

/** Returns undefined unless the call is to an artifact tool. */
export function getArtifactVerb({ tool }: ToolCall): string | undefined {
  return ARTIFACT_TOOL_PATTERN.exec(tool)?.[1];
}

/**
 * Returns the revision that `call` created. It is read from the kernel's result, never from the model's text.
 */
export function getCreatedReference(call: ToolCall): ArtifactReference | undefined {
  return REVISION_CREATING_VERBS.has(getArtifactVerb(call) ?? '') ? getResultReference(call) : undefined;
}

/**
 * A stored conversation holds only references to revisions. Content is stored only in the artifact, where it
 * is scanned for secrets, versioned and can be deleted.
 */
export function withoutArtifactContent(call: ToolCall): ToolCall {
  const verb = getArtifactVerb(call);
  if (verb === undefined) return call;
  const { input, result } = call;
  // Until a call has succeeded, its input is unscanned, so even its title may contain a secret.
  const fields = result?.ok && typeof input === 'object' && input !== null ? Object.entries(input) : [];
  const readReference = verb === 'read' && getResultReference(call);
  return {
    ...call,
    input: Object.fromEntries(fields.filter(([name]) => RETAINED_INPUT_FIELDS.has(name))),
    ...(readReference && {
      result: {
        ok: true,
        value: { ...readReference, note: 'The content is not kept here. Read it again if you need it.' },
      },
    }),
  };
}

/** Returns the artifact ids in a call's input or result. */
export function findArtifactIds({ input, result }: ToolCall): string[] {
  return JSON.stringify([input, result]).match(/artifact_[\da-f]{24}/g) ?? [];
}

/** Returns the exact revision that a call created or read. */
export function getResultReference({ result }: ToolCall): ArtifactReference | undefined {
  return result?.ok ? ArtifactReference.strip().safeParse(result.value).data : undefined;
}
