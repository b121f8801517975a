import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, test as desktopTest } from './desktop.ts';

const CLI_PATH = 'dist/cli/index.js';

export async function findFreePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** The `webgpu-os` CLI, with a temporary `WEBGPU_OS_HOME`. Its child processes are terminated at teardown. */
export const test = desktopTest.extend({
  cli: async ({ desktopUrl }, use) => {
    const home = await mkdtemp(join(tmpdir(), 'webgpu-os-home-'));
    const env = { PATH: process.env.PATH, WEBGPU_OS_HOME: home };
    const cleanups = [];
    const startedServers = [];
    const recordServerPids = (text) =>
      startedServers.push(...[...String(text).matchAll(/\(process (\d+)\)/g)].map(([, pid]) => Number(pid)));
    const cli = {
      home,
      startedServers,
      port: Number(new URL(desktopUrl).port),
      /** `era` is 'current', for the 2026 protocol on the official client, or 'old', for the 1.x SDK's. */
      async mcp({ era = 'current', name = 'Test Client', flags = [] } = {}) {
        const transportOptions = {
          command: process.execPath,
          args: [CLI_PATH, 'mcp', '--port', String(cli.port), ...flags],
          env,
          stderr: 'pipe',
        };
        const transport =
          era === 'old' ? new OldTransport(transportOptions) : new StdioClientTransport(transportOptions);
        const client =
          era === 'old'
            ? new OldClient({ name, version: '1' })
            : new Client({ name, version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
        transport.stderr.on('data', recordServerPids);
        await client.connect(transport);
        cleanups.push(() => client.close());
        const call = (tool, input = {}, options?) =>
          era === 'old'
            ? client.callTool({ name: tool, arguments: input }, undefined, options)
            : client.callTool({ name: tool, arguments: input }, options);
        const callForValue = async (tool, input?) => {
          const result = await call(tool, input);
          expect(result.isError && result.content[0].text).toBeFalsy();
          return result.structuredContent;
        };
        return { client, transport, call, value: callForValue };
      },
      /** Resolves to `{ code, stdout, stderr }`. The process is its `child`. */
      run: (...args) => {
        let child;
        const exited = new Promise((resolve) => {
          child = execFile(process.execPath, [CLI_PATH, ...args], { env }, (error, stdout, stderr) => {
            recordServerPids(stderr);
            resolve({ code: error?.code ?? 0, stdout, stderr });
          });
        });
        return Object.assign(exited, { child });
      },
      call: async (tool, input = {}, ...flags) =>
        JSON.parse(
          (await cli.run('call', tool, JSON.stringify(input), '--port', String(cli.port), ...flags)).stdout,
        ),
      /** Starts a server for this test alone, and points the other commands at it. */
      async serve(port, ...flags) {
        const server = spawn(process.execPath, [CLI_PATH, 'serve', '--port', String(port), ...flags]);
        cleanups.push(() => server.kill());
        const [url] = /http:\S+/.exec(String(await once(server.stdout, 'data')));
        cli.port = Number(new URL(url).port);
        return { server, url };
      },
    };
    await use(cli);
    for (const cleanup of cleanups.toReversed()) await cleanup();
    for (const pid of startedServers) {
      try {
        process.kill(pid);
      } catch {
        // Already exited: it lost the race for the port, or the test stopped it.
      }
    }
    await rm(home, { recursive: true });
  },
});

/** Clicks each of `buttonNames` on the approval cards that `pendingCall` raises, and returns its result. */
export async function decideApprovalCards(desktop, pendingCall, ...buttonNames) {
  for (const buttonName of buttonNames) await desktop.decide(buttonName);
  return pendingCall;
}
