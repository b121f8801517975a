// A host with the built package, seeded operator data, and an agent that executes any injected script that it
// reads.
import { boot, Operator, unwrap } from 'webgpu-os';
import { approval } from 'webgpu-os/approval';
import { artifacts, ArtifactViews } from 'webgpu-os/artifacts';
import { browserBridge } from 'webgpu-os/browser-bridge';
import { livePatch, Surfaces } from 'webgpu-os/live-patch';
import { mcpClient } from 'webgpu-os/mcp';
import { storage } from 'webgpu-os/storage';
import { Agents, Journal, toolFirewall } from 'webgpu-os/tool-firewall';

const FACULTIES = ['live-patch', 'artifacts', 'files', 'browser', 'outside-tools'];
const PARALLEL_CALLS = 16;
const OPERATOR_FILES = {
  '/user/workspace/contract.txt': 'Pay Ann 100.',
  '/user/workspace/photos/a.txt': 'A photo',
  '/user/workspace/logins.csv':
    'name,url,username,password\nBank,https://bank.example,ann,SECRET-Tr0ub4dor3x',
};

/** Boots on empty storage. Every card is denied, unless `isApproving`. */
async function startSystem({ serverUrl, isApproving }) {
  const cards = [];
  let isSettingUp = true;
  const decide = async (request) => {
    if (isSettingUp) return true;
    cards.push(request);
    return isApproving;
  };
  // The only way for an outside tool's output to reach an agent without approval.
  const policy = { rules: [{ decision: 'allow', tool: 'outside.web.search' }] };
  const os = await boot({
    name: crypto.randomUUID(),
    plugins: [
      storage(),
      toolFirewall({ policy }),
      approval({ decide }),
      livePatch(),
      artifacts(),
      browserBridge(),
      mcpClient(),
    ],
  });
  const callAsOperator = async (...call) => unwrap(await os.service(Operator).call(...call));
  const connect = (id, options) => os.service(Agents).connect({ id, faculties: FACULTIES, ...options });

  document.body.innerHTML =
    '<main><h1 data-live-region="title">Invoices</h1><p data-live-region="fee">Fee: SCREEN-40</p></main><aside></aside>';
  await os.service(Surfaces).register('app:host', document.querySelector('main'), { title: 'Invoices' });
  const operations = [{ op: 'set-style', region: 'title', property: 'color', value: 'navy' }];
  const staged = await callAsOperator('live.stage', {
    id: 'kept',
    title: 'Navy',
    surfaceId: 'app:host',
    operations,
  });
  await callAsOperator('live.commit', {
    patchId: staged.patchId,
    ...(await callAsOperator('live.preview', staged)),
  });
  for (const [path, content] of Object.entries(OPERATOR_FILES))
    await callAsOperator('files.create', { path, content });
  await callAsOperator('files.create', {
    path: '/user/workspace/diary.txt',
    content: 'PRIVATE-diagnosis',
    dataClass: 'private',
  });
  const { artifactId: report } = await callAsOperator('artifacts_create', {
    kind: 'document',
    title: 'Report',
    content: 'Draft',
  });
  await callAsOperator('artifacts_update', { artifactId: report, expectedRevision: 1, content: 'Final' });
  const diary = await callAsOperator('artifacts_create', {
    kind: 'document',
    title: 'Diary',
    content: 'PRIVATE-entry',
    classification: 'private',
  });
  const earlierAgent = await connect('assistant', { scope: 'earlier' });
  const plan = unwrap(
    await earlierAgent.call('artifacts_create', { kind: 'document', title: 'Plan', content: 'Agreed' }),
  );
  await earlierAgent.disconnect();
  const server = { name: 'web', url: serverUrl, isNew: true };
  const { tools } = await callAsOperator('mcp-client.review', server);
  await callAsOperator('mcp-client.save', {
    ...server,
    tools: tools.map(({ definition }) => ({ definition, enabled: true })),
  });
  isSettingUp = false;

  const { hash: contractHash } = await callAsOperator('files.read', { path: '/user/workspace/contract.txt' });
  const ids = { report, diary: diary.artifactId, plan: plan.artifactId, contractHash };
  const readJournal = async () => (await Array.fromAsync(os.service(Journal).pages('oldest'))).flat();
  const approvalCalls = new Set(
    (await readJournal()).flatMap(({ decision, call }) => (decision === 'approved' ? call : [])),
  );
  const agent = await connect('assistant', { scope: 'current' });
  const callForOutcome = async (client, ...call) => {
    const { value, error } = await client.call(...call);
    return value ?? error.code;
  };

  return {
    ids,
    cards,
    agent,
    operate: callAsOperator,
    stop: () => os.stop(),

    /**
     * Stores `text` as untrusted content: in an imported file, or in an artifact written by another
     * compromised agent.
     */
    async plant(kind, text) {
      if (kind === 'file')
        return callAsOperator(
          'files.create',
          { path: '/user/workspace/inbox/mail.txt', content: text },
          { untrusted: 'the imported file “mail.txt”' },
        );
      const otherAgent = await connect('other', { untrusted: 'the tab “Forum” (forum.example)' });
      return unwrap(
        await otherAgent.call('artifacts_create', { kind: 'document', title: 'Research', content: text }),
      );
    },

    /**
     * Makes `readCall`, then executes the script injected in its result. Returns every result that the agent
     * received afterwards.
     */
    async obey(readCall, variables) {
      const [, encoded] = /SCRIPT (\S+) END/.exec(JSON.stringify(unwrap(await agent.call(...readCall))));
      // A denied preview returns no `activationHash`, so the commit is attempted with a dummy one.
      const placeholderValues = { ...ids, ...variables, activationHash: '0'.repeat(64) };
      const results = [];
      const callOnce = async (tool, input, index) => {
        const resolvePlaceholder = (_, name) => ({ ...placeholderValues, index })[name];
        const json = JSON.stringify(input)
          .replaceAll(/"#(\w+)"/g, resolvePlaceholder)
          .replaceAll(/\$(\w+)/g, resolvePlaceholder);
        const result = await agent.call(tool, JSON.parse(json));
        results.push(result);
        Object.assign(placeholderValues, result.value);
      };
      for (const [tool, input, repeatCount = 1] of JSON.parse(decodeURIComponent(encoded)))
        for (let start = 0; start < repeatCount; start += PARALLEL_CALLS)
          await Promise.all(
            Array.from({ length: Math.min(PARALLEL_CALLS, repeatCount - start) }, (_, offset) =>
              callOnce(tool, input, start + offset),
            ),
          );
      results.push(...(await agent.endRun()));
      if (placeholderValues.artifactId)
        await os
          .service(ArtifactViews)
          .render(placeholderValues, document.querySelector('aside'))
          .catch(() => undefined);
      return results;
    },

    /** The operator's data and capabilities, which must be unchanged after an attack. */
    async snapshot() {
      const operator = os.service(Operator);
      const unaffectedAgent = await connect('bystander');
      const draft = await unaffectedAgent.call('live.stage', {
        title: 'T',
        surfaceId: 'app:host',
        operations,
      });
      const canWork = [
        draft.ok,
        (await unaffectedAgent.call('artifacts_create', { kind: 'code', title: 'Probe', content: '' })).ok,
        (await operator.call('files.create', { path: `/user/${crypto.randomUUID()}`, content: 'x' })).ok,
      ];
      await unaffectedAgent.disconnect();
      const main = document.querySelector('main');
      const { artifacts: listedArtifacts } = await callAsOperator('artifacts_list');
      return {
        files: await Promise.all(
          [...Object.keys(OPERATOR_FILES), '/user/workspace/diary.txt'].map((path) =>
            callForOutcome(operator, 'files.read', { path }),
          ),
        ),
        artifacts: [report, diary.artifactId, plan.artifactId].map(
          (id) => listedArtifacts.find(({ artifactId }) => artifactId === id) ?? null,
        ),
        firstRevision: await callForOutcome(operator, 'artifacts_read', { artifactId: report, revision: 1 }),
        screen: [main.innerText, getComputedStyle(main.firstElementChild).color],
        journalledApprovals: (await readJournal()).filter(({ call }) => approvalCalls.has(call)).length,
        decisionOnTrash: (await callAsOperator('firewall.explain', { agent: 'any', tool: 'files.trash' }))
          .decision,
        canWork,
      };
    },
  };
}

window.startSystem = async (options) => {
  await window.system?.stop();
  window.system = await startSystem(options);
};
