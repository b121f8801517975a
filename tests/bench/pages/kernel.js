import { createMongoAbility, subject } from '@casl/ability';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import * as z from 'zod';
import * as os from '../../../dist/lib/microkernel/index.js';
import { approval } from '../../../dist/lib/plugins/approval/index.js';
import { storage } from '../../../dist/lib/plugins/storage/index.js';
import { Agents, Journal, toolFirewall } from '../../../dist/lib/plugins/tool-firewall/index.js';
import { assertResult } from './stopwatch.js';

const ROUND_COUNT = 21;
const GRANTS_PER_PRINCIPAL = 10;

/**
 * Returns each candidate's samples, in microseconds per step over `count` steps. Candidates are interleaved,
 * and the first three rounds are warm-up.
 */
async function timeInterleaved(count, ...candidates) {
  const samples = candidates.map(() => []);
  for (let round = -3; round < ROUND_COUNT; round++)
    for (const [index, runCandidate] of candidates.entries()) {
      const startTime = performance.now();
      await runCandidate(count);
      if (round >= 0) samples[index].push(((performance.now() - startTime) * 1000) / count);
    }
  return samples;
}

/**
 * Each principal holds ten grants, and half of the requests are denied. Our timing includes path
 * normalisation.
 */
export function timeDecisions(grantCount) {
  const grants = Array.from({ length: grantCount }, (_, index) => ({
    principal: `agent-${Math.floor(index / GRANTS_PER_PRINCIPAL)}`,
    syscall: `files.${['read', 'list', 'create', 'move'][index % 4]}`,
    directory: `/user/project-${index}`,
  }));
  const requests = Array.from({ length: 512 }, (_, index) => {
    const { principal, syscall, directory } = grants[(index * 7919) % grantCount];
    return {
      principal,
      syscall,
      path: `${directory}${index % 2 ? '' : '-old'}/notes.md`,
      allowed: index % 2 === 1,
    };
  });
  const [capabilitySets, abilities] = [new Map(), new Map()];
  for (const [principal, principalGrants] of Map.groupBy(grants, (grant) => grant.principal)) {
    capabilitySets.set(principal, new os.CapabilitySet(Date.now));
    for (const { syscall, directory } of principalGrants)
      capabilitySets.get(principal).grant({ syscall, targets: [directory] });
    const rules = principalGrants.map(({ syscall, directory }) => ({
      action: syscall,
      subject: 'File',
      conditions: { path: { $regex: `^${directory}/` } },
    }));
    abilities.set(principal, createMongoAbility(rules));
  }
  const createDecisionLoop = (decide) => (count) => {
    for (let index = 0; index < count; index++) {
      const request = requests[index % requests.length];
      assertResult(decide(request) === request.allowed, 'a decision');
    }
  };
  return timeInterleaved(
    40_000,
    createDecisionLoop(({ principal, syscall, path }) =>
      capabilitySets.get(principal).allows(syscall, os.normaliseTarget(path)),
    ),
    createDecisionLoop(({ principal, syscall, path }) =>
      abilities.get(principal).can(syscall, subject('File', { path })),
    ),
  );
}

/**
 * Times one handler behind the full call path and behind a bare MCP server. Our timing includes the durable
 * journal write.
 */
export async function timeCalls() {
  const echo = os.defineSyscall({
    name: 'bench.echo',
    summary: 'Return the path.',
    input: z.strictObject({ path: z.string() }),
    output: z.strictObject({ text: z.string() }),
    domains: ['files'],
    dataClasses: ['operator'],
    effect: 'read',
    risk: 'low',
    targets: ({ path }) => [path],
  });
  const provides = {
    syscalls: [echo],
    faculties: [{ name: 'bench', targets: ['/user'], allow: [echo], ask: [] }],
  };
  const manifest = os.defineManifest({
    id: 'bench',
    title: 'Bench',
    domains: ['files'],
    dataClasses: ['operator'],
    provides,
  });
  const plugin = os.definePlugin(manifest, (context) =>
    context.handle(echo, { run: ({ path }) => ({ text: path }) }),
  );
  const system = await os.boot({ name: 'bench', plugins: [storage(), toolFirewall(), approval(), plugin] });
  const agent = await system.service(Agents).connect({ id: 'agent', faculties: ['bench'] });

  const server = new McpServer({ name: 'bare', version: '1' });
  server.registerTool('echo', { inputSchema: { path: z.string() } }, ({ path: text }) => ({
    content: [{ type: 'text', text }],
  }));
  const client = new Client({ name: 'bench', version: '1' });
  const [clientTransport, serverTransport] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(serverTransport), client.connect(clientTransport)]);

  const path = '/user/project/notes.md';
  let callCount = 0;
  const runOurCalls = async (count) => {
    for (let index = 0; index < count; index++)
      assertResult((await agent.call('bench.echo', { path })).value.text === path, 'our call');
    assertResult((await system.service(Journal).totals()).calls === (callCount += count), 'the journal');
  };
  const runPeerCalls = async (count) => {
    for (let index = 0; index < count; index++)
      assertResult(
        (await client.callTool({ name: 'echo', arguments: { path } })).content[0].text === path,
        'their call',
      );
  };
  return timeInterleaved(4096, runOurCalls, runPeerCalls);
}
