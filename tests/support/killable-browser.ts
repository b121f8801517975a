import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { getLaunchOptions } from '../../tools/chromium.js';

/** Starts Chromium in its own process group, so that one signal kills all of its processes. */
export async function startBrowser(profileDirectory) {
  const { executablePath, args } = getLaunchOptions();
  const flags = [
    '--headless',
    '--disable-gpu',
    '--remote-debugging-port=0',
    `--user-data-dir=${profileDirectory}`,
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ];
  const child = spawn(executablePath, [...args, ...flags, 'about:blank'], {
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  const kill = () => (process.kill(-child.pid, 'SIGKILL'), exited);
  for await (const line of createInterface(child.stderr)) {
    const endpointUrl = /ws:\S+/.exec(line)?.[0];
    if (endpointUrl) return (child.stderr.resume(), { address: endpointUrl, kill });
  }
  throw new Error('Chromium exited before it printed its DevTools WebSocket URL.');
}
