// Artifacts as MCP resources. Each is read with the agent's own tools, so the firewall and the egress check apply.
import {
  ProtocolError,
  ProtocolErrorCode,
  ResourceNotFoundError,
  type ReadResourceResult,
  type Resource,
} from '@modelcontextprotocol/server';
import { lookup } from 'mrmime';
import type { SyscallInput } from '../../microkernel/index.ts';
import { listArtifacts, readArtifact } from '../../plugins/artifacts/contract.ts';
import { formatOutcome, type CallOutcome } from '../../plugins/mcp/contract.ts';

export const ARTIFACT_TEMPLATE = {
  name: 'artifact',
  uriTemplate: 'artifact://{artifactId}{/path*}{?revision}',
  description: 'An artifact’s text files, or one file of any kind.',
};

type CallTool = (tool: string, input: unknown) => Promise<CallOutcome>;

/** Empty until the client is paired and a tab is open. */
export async function listResources(callTool: CallTool): Promise<Resource[]> {
  const outcome = await callTool(listArtifacts.name, {});
  if (!outcome.ok) return [];
  return listArtifacts.output
    .parse(outcome.value)
    .artifacts.filter(({ corrupt }) => !corrupt)
    .map(({ artifactId, title, kind, summary }) => ({
      uri: `artifact://${artifactId}`,
      name: title,
      description: summary ?? `A ${kind} artifact`,
    }));
}

export async function readResource(uri: string, callTool: CallTool): Promise<ReadResourceResult> {
  const request = parseUri(uri);
  const files = new Map<string, { content: string; binary: boolean }>();
  let cursor: string | undefined;
  do {
    const outcome = await callTool(readArtifact.name, { ...request, cursor });
    if (!outcome.ok) {
      const isNotFound = 'error' in outcome && outcome.error.code === 'not-found';
      throw isNotFound
        ? new ResourceNotFoundError(uri)
        : new ProtocolError(ProtocolErrorCode.InvalidRequest, formatOutcome(outcome));
    }
    const page = readArtifact.output.parse(outcome.value);
    for (const { path, content, encoding } of page.files)
      files.set(path, {
        content: (files.get(path)?.content ?? '') + content,
        binary: encoding !== undefined,
      });
    cursor = page.cursor;
  } while (cursor);
  const query = request.revision ? `?revision=${request.revision}` : '';
  const contents = [...files].map(([path, { content, binary }]) => {
    const fileUri = request.path
      ? uri
      : `artifact://${request.artifactId}/${path.split('/').map(encodeURIComponent).join('/')}${query}`;
    const mimeType = lookup(path);
    // The MIME table maps `.ts` to video.
    return binary
      ? { uri: fileUri, mimeType, blob: content }
      : {
          uri: fileUri,
          mimeType: !mimeType || mimeType.startsWith('video/') ? 'text/plain' : mimeType,
          text: content,
        };
  });
  return { contents };
}

function parseUri(uri: string): SyscallInput<typeof readArtifact> {
  try {
    const { protocol, host, pathname, searchParams } = new URL(uri);
    const revision = searchParams.has('revision') ? Number(searchParams.get('revision')) : undefined;
    if (protocol === 'artifact:')
      return readArtifact.input.parse({
        artifactId: host,
        revision,
        path: decodeURIComponent(pathname.slice(1)) || undefined,
      });
  } catch {
    // A malformed URI is reported as not found.
  }
  throw new ResourceNotFoundError(uri);
}
