import { writePackage } from '../../plugins/sandbox/package.ts';

export const createPackageManifest = (id, overrides = {}) => ({
  format: 'webgpu-os-plugin',
  version: 1,
  id,
  title: id,
  domains: ['files'],
  window: false,
  uses: [],
  tools: [],
  ...overrides,
});

/**
 * Builds a package without the plugin runtime. `main` receives `{ send, call, show, given }`, where `given`
 * is `testData`.
 */
export async function createRawPackage(manifest, main, testData = {}) {
  const code = `
    const send = (message) => postMessage(JSON.stringify(message));
    const waiting = [];
    const ask = (message) => new Promise((resolve) => send({ ...message, id: waiting.push(resolve) }));
    onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === 'ping') send({ type: 'pong', nonce: message.nonce });
      if (message.type === 'result') waiting[message.id - 1](message.result);
    };
    send({ type: 'ready' });
    (${main})({
      send,
      call: (name, input) => ask({ type: 'call', name, input }),
      show: (view) => ask({ type: 'show', view: JSON.stringify(view) }),
      given: ${JSON.stringify(testData)},
    });`;
  const buffer = Buffer.from(await (await writePackage({ manifest, code })).arrayBuffer());
  return { name: `${manifest.id}.zip`, mimeType: 'application/zip', buffer };
}
