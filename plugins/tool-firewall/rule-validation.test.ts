import { expect, test } from 'vitest';
import { unwrap } from '../../microkernel/index.ts';
import { bootBrowserOs, matchFailure } from '../../tests/support/browser-os.ts';
import { Oversight } from './contract.ts';
import { compileOriginPattern } from './origin-pattern.ts';
import { PERMISSIONS_PATH } from './records.ts';

const saveRules = ({ operator }, ...rules) => operator.call('firewall.set-permissions', { rules });

test.each([
  [{ target: 'browser:example.com' }, /use "origin"/],
  [{ target: 'shell:dock' }, /shell:desktop or shell:taskbar/],
  [{ target: '/workspace/payroll' }, /starts with \/user/],
  [{ target: '/system/journal' }, /starts with \/user/],
  [{ tool: 'files.read', target: 'app:shop' }, /targets of files.read start with \//],
  [{ faculty: 'live-patch', target: '/user/workspace' }, /targets of live-patch start with app:/],
  [{ tool: 'bin.purge' }, /the operator’s alone/],
  [{ origin: 'https://example.com/admin' }, /with no path/],
  [{ origin: 'example.com', tool: 'files.read' }, /reaches no browser tab/],
  [{ origin: 'example.com', target: 'app:shop' }, /not a browser tab/],
])('a rule with %j can never match, and is rejected with the reason', async (fields, reason) => {
  const rule = { decision: 'deny', ...fields };
  expect(await saveRules(await bootBrowserOs(), rule)).toEqual(matchFailure('invalid-input', reason));
  await expect(bootBrowserOs({ policy: { rules: [rule] } })).rejects.toThrow(reason);
});

test.each([
  ['shell', 'mcp.shell'],
  ['Guest', 'guest'],
  ['guest', 'Guest'],
  ['MCP.Shell', 'mcp.shell'],
  ['notes', 'plugin.notes'],
])('a deny rule for the agent "%s" applies to "%s"', async (agent, id) => {
  const system = await bootBrowserOs();
  unwrap(await saveRules(system, { decision: 'deny', agent }));
  const [matchingAgent, otherAgent] = await Promise.all(
    [id, `${id}-2`].map((candidate) => system.connect({ id: candidate })),
  );
  expect([await matchingAgent.call('live.surfaces'), (await otherAgent.call('live.surfaces')).ok]).toEqual([
    matchFailure('denied'),
    true,
  ]);
});

test('an allow rule requires the full id, so a client cannot inherit another agent’s rule by name', async () => {
  const system = await bootBrowserOs({
    policy: { rules: [{ decision: 'allow', agent: 'assistant', tool: 'files.trash' }] },
  });
  await system.connect({ id: 'mcp.assistant', faculties: ['files'] });
  const explanation = await system.operator.call('firewall.explain', {
    agent: 'mcp.assistant',
    tool: 'files.trash',
  });
  expect(unwrap(explanation).decision).toBe('ask');
  expect(await saveRules(system, { decision: 'allow', agent: 'assistant' })).toEqual(
    matchFailure('invalid-input', /whole id, "mcp.assistant"/),
  );
});

test.each([
  [
    'example.com',
    ['https://example.com', 'http://example.com:8080', 'https://example.com.'],
    ['https://www.example.com', 'https://example.com.evil.test'],
  ],
  ['https://Example.com/', ['https://example.com'], ['http://example.com', 'https://example.com:8443']],
  ['localhost:3000', ['http://localhost:3000'], ['http://localhost:3001', 'http://localhost']],
  ['*.example.com', ['https://a.b.example.com', 'https://example.com'], ['https://notexample.com']],
  ['bücher.example', ['https://xn--bcher-kva.example'], ['https://bucher.example']],
])('the origin pattern %s', (pattern, matching, nonMatching) => {
  expect([...matching, ...nonMatching].filter(compileOriginPattern(pattern))).toEqual(matching);
});

test('version 1 rules load: a denied site migrates to an origin, and an unmatchable rule does not block a save', async () => {
  const first = await bootBrowserOs();
  await first.os.stop();
  const rules = [
    { decision: 'deny', target: 'browser:bank.example' },
    { decision: 'allow', target: 'browser:shop.example' },
    { decision: 'deny', tool: 'bin.purge' },
  ];
  await first.disk.write(
    PERMISSIONS_PATH,
    JSON.stringify({ format: 'webgpu-os-permissions', version: 1, rules }),
  );
  const system = await bootBrowserOs({ name: first.name });
  const { stored, problem } = system.os.service(Oversight).policies();
  expect([problem, stored.rules]).toEqual([
    undefined,
    [{ decision: 'deny', origin: 'bank.example' }, ...rules.slice(1)],
  ]);
  const query = {
    agent: 'any',
    tool: 'live.inspect',
    targets: ['browser:7'],
    origin: 'https://bank.example',
  };
  expect(unwrap(await system.operator.call('firewall.explain', query)).decision).toBe('deny');
  expect((await saveRules(system, ...stored.rules, { decision: 'ask', faculty: 'files' })).ok).toBe(true);
});
