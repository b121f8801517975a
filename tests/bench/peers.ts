import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { getLaunchOptions } from '../../tools/chromium.js';

const { executablePath, args } = getLaunchOptions();
const flags = [...args, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])];
const resolveInstalledPath = (path) => join(import.meta.dirname, 'node_modules', path);

// Each peer starts with telemetry and update checks disabled, in a browser that can reach only loopback.
const PEERS = {
  'Playwright MCP': (homeDirectory) => {
    writeFileSync(
      join(homeDirectory, 'config.json'),
      JSON.stringify({
        browser: { browserName: 'chromium', launchOptions: { executablePath, args: flags } },
      }),
    );
    return {
      command: [
        resolveInstalledPath('@playwright/mcp/cli.js'),
        '--headless',
        '--isolated',
        '--viewport-size=1280x720',
        '--config=config.json',
      ],
      open: (url) => ['browser_navigate', { url }],
      snapshot: ['browser_snapshot', {}],
      probe: /button "Probe".*?ref=(\w+)/,
      click: (target) => ['browser_click', { target }],
      find: (text) => ['browser_find', { text }],
      close: ['browser_close', {}],
    };
  },
  'DevTools MCP': () => ({
    command: [
      resolveInstalledPath('.bin/chrome-devtools-mcp'),
      ...[
        'headless',
        'isolated',
        'no-usage-statistics',
        'no-performance-crux',
        'viewport=1280x720',
        `executablePath=${executablePath}`,
      ].map((option) => `--${option}`),
      ...flags.map((flag) => `--chrome-arg=${flag}`),
    ],
    env: { CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: '1', CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' },
    open: (url) => ['navigate_page', { pageId: 1, url }],
    snapshot: ['take_snapshot', { pageId: 1 }],
    probe: /uid=(\S+) button "Probe"/,
    click: (uid) => ['click', { pageId: 1, uid }],
  }),
  'agent-browser': (homeDirectory) => ({
    command: [resolveInstalledPath('agent-browser/bin/agent-browser.js'), 'mcp'],
    env: {
      AGENT_BROWSER_NO_VERSION_CHECK: '1',
      AGENT_BROWSER_EXECUTABLE_PATH: executablePath,
      AGENT_BROWSER_ARGS: flags.join('\n'),
      AGENT_BROWSER_SOCKET_DIR: homeDirectory,
      AGENT_BROWSER_IDLE_TIMEOUT_MS: '60000',
    },
    open: (url) => ['agent_browser_open', { url }],
    snapshot: ['agent_browser_snapshot', { interactive: false }],
    probe: /button "Probe".*?ref=(\w+)/,
    click: (ref) => ['agent_browser_click', { selector: `@${ref}` }],
    close: ['agent_browser_close', {}],
  }),
};

export const PEER_NAMES = Object.keys(PEERS);

/**
 * Opens each of `urls` in the peer, and passes its tools to `callback`. A snapshot is the text that the
 * peer's MCP tool returns.
 */
export async function withPeer(name, urls, callback) {
  const homeDirectory = mkdtempSync(join(tmpdir(), 'webgpu-os-peer-'));
  const {
    command,
    env,
    open,
    snapshot,
    probe: probePattern,
    click,
    find,
    close,
  } = PEERS[name](homeDirectory);
  const client = new Client({ name: 'benchmark', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: command,
      cwd: homeDirectory,
      stderr: 'ignore',
      env: { PATH: process.env.PATH, HOME: homeDirectory, TMPDIR: homeDirectory, ...env },
    }),
  );
  const callTool = async ([tool, input]) => {
    const { content, isError } = await client.callTool({ name: tool, arguments: input }, undefined, {
      timeout: 180_000,
    });
    const text = content.map((part) => part.text ?? '').join('\n');
    if (isError) throw new Error(`${name}: ${text}`);
    return text;
  };
  try {
    const results = [];
    for (const url of urls) {
      await callTool(open(url));
      await new Promise((resolve) => setTimeout(resolve, 2000));
      results.push(
        await callback({
          snapshot: () => callTool(snapshot),
          findProbeRef: (text) => probePattern.exec(text)[1],
          click: (ref) => callTool(click(ref)),
          find: (text) => callTool(find(text)),
        }),
      );
    }
    return results;
  } finally {
    if (close) await callTool(close);
    await client.close();
    rmSync(homeDirectory, { recursive: true, force: true, maxRetries: 5 });
  }
}
