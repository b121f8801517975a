import { execFile } from 'node:child_process';
import { resolve } from 'node:path';

/** Resolves to `{ code, stdout, stderr }`. */
export const runProcess = (program, args, options = {}) =>
  new Promise((resolveResult) =>
    execFile(program, args, { maxBuffer: 2 ** 26, ...options }, (error, stdout, stderr) =>
      resolveResult({ code: error?.code ?? 0, stdout, stderr }),
    ).stdin.end(),
  );

export const runCli = (...args) =>
  runProcess(process.execPath, [resolve('dist/cli/index.js'), ...args], { env: { PATH: process.env.PATH } });
