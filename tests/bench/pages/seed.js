// Seeds the desktop's storage through the embed, which uses the same origin and database name.
import { generateLines, generateProse } from './artifacts.js';

async function withSystem(callback) {
  const [embedModule, { artifacts }] = await Promise.all(
    ['index', 'artifacts'].map((name) => import(/* @vite-ignore */ `/embed/${name}.js`)),
  );
  const plugins = [
    embedModule.storage(),
    embedModule.toolFirewall(),
    embedModule.approval({ decide: async () => true }),
    embedModule.livePatch(),
    artifacts(),
  ];
  const os = await embedModule.boot({ name: 'desktop', plugins });
  await callback(
    async (...args) => embedModule.unwrap(await os.service(embedModule.Operator).call(...args)),
    os.service(embedModule.Surfaces),
  );
  await os.stop();
}

async function runInBatches(count, callback, batchSize = 50) {
  for (let start = 0; start < count; start += batchSize)
    await Promise.all(
      Array.from({ length: Math.min(batchSize, count - start) }, (_, index) => callback(start + index)),
    );
}

function createConversationFile(conversationIndex, messageCount) {
  const id = (conversationIndex + 1).toString(16).padStart(16, '0');
  const turns = Array.from({ length: messageCount }, (_, index) =>
    index % 2
      ? { type: 'model', text: `Answer ${index}.\n\n${generateProse(600, index)}`, calls: [] }
      : { type: 'user', text: `Question ${index}?` },
  );
  const record = {
    format: 'webgpu-os-conversation',
    version: 1,
    id,
    title: `Talk ${conversationIndex}`,
    updatedAt: conversationIndex,
    dataClass: 'operator',
    turns,
  };
  return { path: `/user/conversations/${id}.json`, content: JSON.stringify(record) };
}

export const seedConversations = (count, messageCount) =>
  withSystem((call) =>
    runInBatches(count, (index) => call('files.create', createConversationFile(index, messageCount))),
  );
export const seedConversation = (messageCount) => seedConversations(1, messageCount);

export const seedArtifacts = (count) =>
  withSystem((call) =>
    runInBatches(count, (index) =>
      call('artifacts_create', {
        kind: 'document',
        title: `Note ${index}`,
        content: generateProse(4000, index),
      }),
    ),
  );

/** Commits `count` patches, 50 per surface, all active. */
export const seedPatches = (count) =>
  withSystem((call, surfaces) =>
    runInBatches(
      count / 50,
      async (surfaceIndex) => {
        const [surfaceId, root] = [
          `app:seed-${surfaceIndex}`,
          document.body.appendChild(document.createElement('div')),
        ];
        root.innerHTML = generateLines(
          50,
          (index) => `<p data-live-region="line-${index}">Line ${index}</p>`,
        );
        const unregister = await surfaces.register(surfaceId, root);
        for (let index = 0; index < 50; index++) {
          const operations = [{ op: 'set-text', region: `line-${index}`, text: 'Patched' }];
          const { patchId, patchHash } = await call('live.stage', { title: 'Seed', surfaceId, operations });
          await call('live.commit', {
            patchId,
            activationHash: (await call('live.preview', { patchId, patchHash })).activationHash,
          });
        }
        unregister();
        root.remove();
      },
      4,
    ),
  );

export const seedFiles = (count) =>
  withSystem((call) =>
    runInBatches(count, (index) =>
      call('files.create', { path: `/user/workspace/note-${index}.txt`, content: `Note number ${index}.` }),
    ),
  );

export const seedJournal = (count) =>
  withSystem((call) => runInBatches(count, () => call('live.surfaces', {}), 256));

/** Creates `count` files of 1 MB: half text, and half incompressible bytes. */
export const seedLargeFile = (count) =>
  withSystem((call) =>
    runInBatches(
      count,
      (index) => {
        const randomBytes = new Uint8Array(1e6);
        for (let offset = 0; offset < randomBytes.length; offset += 50_000)
          crypto.getRandomValues(randomBytes.subarray(offset, offset + 50_000));
        return call('files.create', {
          path: `/user/workspace/file-${index}`,
          content: index % 2 ? randomBytes : generateProse(1e6, index),
        });
      },
      5,
    ),
  );

export const seedCsv = (megabyteCount) =>
  withSystem((call) => {
    const createRow = (id) =>
      `${id},Town ${id % 997},"Smith, A.",${id % 13},${id / 8},2026-03-1${id % 10},Delivered on time`;
    const content = `id,town,buyer,units,price,day,note\n${generateLines((megabyteCount * 1e6) / 66, createRow)}`;
    return call('files.create', { path: '/user/workspace/orders.csv', content });
  });
