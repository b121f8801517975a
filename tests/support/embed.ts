import { once } from 'node:events';
import { createServer } from 'node:http';
import sirv from 'sirv';
import { CORPUS_DIRECTORY, hasCorpus } from './corpus.ts';
import { guardedTest } from './desktop.ts';

const DIRECTORIES_BY_PREFIX = {
  '/embed': 'dist/embed',
  '/desktop': 'dist/desktop',
  '/modules': 'node_modules',
  '/hosts': 'tests/hosts',
  ...(hasCorpus && { '/corpus': `${CORPUS_DIRECTORY}/pages` }),
};

/**
 * Serves the embed bundle and the third-party host pages. The query `?csp` adds a strict Content Security
 * Policy.
 */
export async function serveHosts(extraDirectories = {}, headers = {}) {
  const mounts = Object.entries({ ...DIRECTORIES_BY_PREFIX, ...extraDirectories }).map(
    ([prefix, directory]) => ({
      prefix,
      files: sirv(directory, { dev: true }),
    }),
  );
  const server = createServer((request, response) => {
    const { prefix, files } = mounts.find((mount) => request.url.startsWith(`${mount.prefix}/`)) ?? {};
    if (!files) return void response.writeHead(404).end();
    if (request.url.endsWith('?csp'))
      response.setHeader(
        'content-security-policy',
        "default-src 'self'; require-trusted-types-for 'script'; trusted-types dompurify",
      );
    response.setHeaders(new Map(Object.entries(headers)));
    request.url = request.url.slice(prefix.length);
    files(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}

export const test = guardedTest.extend({
  hostsUrl: [
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const hosts = await serveHosts();
      await use(hosts.url);
      hosts.close();
    },
    { scope: 'worker' },
  ],
});

/** Boots a host with only the artifact workspace, and an agent for it. */
export function embedArtifacts(page, name = 'host') {
  return page.evaluate(async (host) => {
    const embedApi = {
      ...(await import(`${location.origin}/embed/index.js`)),
      ...(await import(`${location.origin}/embed/artifacts.js`)),
    };
    const os = await embedApi.boot({
      name: host,
      plugins: [embedApi.storage(), embedApi.toolFirewall(), embedApi.approval(), embedApi.artifacts()],
    });
    window.agent = await os.service(embedApi.Agents).connect({ id: 'assistant', faculties: ['artifacts'] });
    [window.views, window.backups, window.operator] = [
      embedApi.ArtifactViews,
      embedApi.Backups,
      embedApi.Operator,
    ].map((token) => os.service(token));
  }, name);
}

/**
 * Boots the kernel in `page` as an integrator would. If `card` is false, every request is approved
 * immediately.
 */
export async function embedKernel(page, { root = 'body', card = false } = {}) {
  await page.evaluate(
    async ([selector, useCard]) => {
      const { boot, storage, toolFirewall, approval, livePatch, Surfaces, Agents } = await import(
        `${location.origin}/embed/index.js`
      );
      const plugins = [
        storage(),
        toolFirewall(),
        approval(useCard ? {} : { decide: async () => true }),
        livePatch(),
      ];
      window.os = await boot({ name: 'host', plugins });
      await window.os
        .service(Surfaces)
        .register('app:host', document.querySelector(selector), { title: document.title });
      window.agent = await window.os
        .service(Agents)
        .connect({ id: 'assistant', faculties: ['live-patch'], locality: 'remote' });
    },
    [root, card],
  );
  const call = (name, input) => page.evaluate((args) => window.agent.call(...args), [name, input]);
  const callOrThrow = async (name, input) => {
    const result = await call(name, input);
    if (!result.ok) throw new Error(`${name}: ${result.error.code}: ${result.error.message}`);
    return result.value;
  };
  const inspect = (query) => callOrThrow('live.inspect', { surfaceId: 'app:host', ...query });
  const preview = async (...operations) => {
    const { patchId, patchHash } = await callOrThrow('live.stage', {
      title: 'A test patch',
      surfaceId: 'app:host',
      operations,
    });
    return {
      patchId,
      activationHash: (await callOrThrow('live.preview', { patchId, patchHash })).activationHash,
    };
  };
  return {
    call,
    ok: callOrThrow,
    inspect,
    preview,
    keep: async (...operations) =>
      (await callOrThrow('live.commit', await preview(...operations))).receipt.patchId,
    health: async () => (await callOrThrow('live.history', {})).patches.map(({ health }) => health),
    findRef: async (find) => findRefInOutline((await inspect({ find })).outline, find),
  };
}

/** The nearest ref before `pattern` in `outline`, as a model would read it. */
export function findRefInOutline(outline, pattern) {
  const match = new RegExp(`(?:^>*|\\[)(\\d+)\\b[^\\n[\\]]*${pattern}`, 'm').exec(outline);
  if (!match) throw new Error(`No ref for "${pattern}" in:\n${outline}`);
  return Number(match[1]);
}
