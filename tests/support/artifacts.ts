import { unwrap } from '../../microkernel/index.ts';
import { bootBrowserOs } from './browser-os.ts';

/** Boots a kernel with a remote agent that has the artifacts and files Faculties. */
export async function bootWithArtifacts(options) {
  const system = await bootBrowserOs(options);
  const agent = await system.connect({ faculties: ['artifacts', 'files'] });
  const call = (verb, input, caller = agent) => caller.call(`os.ai-echo.artifacts.${verb}`, input);
  const callOrThrow = async (...args) => unwrap(await call(...args));
  return {
    ...system,
    agent,
    call,
    ok: callOrThrow,
    file: async (verb, input) => unwrap(await system.operator.call(verb, input)),
    create: (input, caller) =>
      callOrThrow(
        'create',
        { kind: 'document', title: 'Notes', ...(!input?.files && { content: 'One' }), ...input },
        caller,
      ),
    update: ({ artifactId, revision }, change) =>
      call('update', { artifactId, expectedRevision: revision, ...change }),
    /** Follows every cursor, and joins each file's pages. */
    read: async (query, caller) => {
      const files = {};
      let page = { cursor: undefined };
      do {
        page = await callOrThrow('read', { ...query, cursor: page.cursor }, caller);
        for (const { path, content } of page.files) files[path] = (files[path] ?? '') + content;
      } while (page.cursor);
      return files;
    },
  };
}

export const getArtifactDirectory = ({ artifactId }) => `/user/artifacts/${artifactId}`;

/** Built at run time, so that secret scanners find no token in the source. */
export const createFakeToken = () => `ghp_${crypto.randomUUID().replaceAll('-', '')}Zq7X`;
