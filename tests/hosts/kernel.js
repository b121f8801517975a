/** Boots the embed with one surface, and approves every request immediately. */
export async function startKernel() {
  const embedApi = { ...(await import('/embed/index.js')), ...(await import('/embed/artifacts.js')) };
  const plugins = [
    embedApi.storage(),
    embedApi.toolFirewall(),
    embedApi.approval({ decide: async () => true }),
    embedApi.livePatch(),
    embedApi.artifacts(),
  ];
  const os = await embedApi.boot({ name: 'host', plugins });
  const root = document.body.appendChild(document.createElement('div'));
  root.innerHTML = '<h1>Old</h1><p>Old</p>';
  const surfaceId = 'app:host';
  await os.service(embedApi.Surfaces).register(surfaceId, root);
  const call = (tool, input = {}) => os.service(embedApi.Operator).call(tool, input);
  const viewer = os.service(embedApi.Patches);
  return {
    root,
    call,
    ok: async (...args) => embedApi.unwrap(await call(...args)),
    journal: os.service(embedApi.Journal),
    /** The result of the first step that fails, or of the commit. */
    async commit(text) {
      const operations = ['h1', 'p'].map((selector) => ({ op: 'set-text', selector, text }));
      const staged = await call('live.stage', { title: text, surfaceId, operations });
      const previewResult = staged.ok ? await call('live.preview', staged.value) : staged;
      return previewResult.ok
        ? call('live.commit', {
            patchId: staged.value.patchId,
            activationHash: previewResult.value.activationHash,
          })
        : previewResult;
    },
    /** The full history, including checkpoints. Active commits are listed newest first. */
    async history() {
      const { patches, problems } = viewer.surfaces().find((surface) => surface.surfaceId === surfaceId);
      const archive = await viewer.loadArchive(surfaceId);
      return {
        inForce: patches.filter(({ status }) => status === 'committed'),
        receipts: [...patches, ...archive.patches].flatMap(({ receipts }) => receipts),
        problems: [...problems, ...archive.problems, ...(viewer.getSafeMode() ? ['safe mode'] : [])],
      };
    },
  };
}
