#!/usr/bin/env node
import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import { InvalidArgumentError, program, type Command } from 'commander';
import { revealHiddenCharacters } from '../../lib/text/text.ts';
import manifest from '../../package.json' with { type: 'json' };
import {
  AgentName,
  ClientInfo,
  MAX_WAIT_TIMEOUT_MS,
  DEFAULT_WAIT_TIMEOUT_MS,
} from '../../plugins/mcp/contract.ts';
import { DEFAULT_PORT } from './limits.ts';
import type { McpOptions } from './mcp.ts';
import { addOfflineCommands } from './offline-commands.ts';

function createIntegerParser(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a number from ${min} to ${max}.`);
  };
}

function addOrigin(text: string, previous: string[] = []): string[] {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol) || text.includes('*'))
    throw new InvalidArgumentError('Give one exact origin, such as http://localhost:5173.');
  return [...previous, url.origin];
}

function addFaculty(text: string, previous: string[] = []): string[] {
  const faculties = [...previous, ...text.split(',').map((name) => name.trim())];
  if (!ClientInfo.shape.extraFaculties.safeParse(faculties).success)
    throw new InvalidArgumentError('Give a Faculty’s name, such as files.');
  return faculties;
}

function parseAgentName(text: string): string {
  if (AgentName.safeParse(text).success) return text;
  throw new InvalidArgumentError('Give up to 40 letters, digits, dashes or underscores.');
}

interface ClientFlags {
  readonly port: number;
  readonly agent?: string;
  readonly faculty?: string[];
  readonly wait: number;
  readonly allowOrigin?: string[];
}

function addClientCommand(name: string, defaultAgent: string): Command {
  return program
    .command(name)
    .option(
      '--port <number>',
      'the desktop’s port; its server is started if need be',
      createIntegerParser(1, 65_535),
      DEFAULT_PORT,
    )
    .option('--agent <name>', `which pairing to use (default: ${defaultAgent})`, parseAgentName)
    .option('--faculty <name>', 'ask for another Faculty too, such as files; can be repeated', addFaculty)
    .option(
      '--wait <seconds>',
      'how long a call waits before it returns a handle',
      createIntegerParser(1, MAX_WAIT_TIMEOUT_MS / 1000),
      DEFAULT_WAIT_TIMEOUT_MS / 1000,
    )
    .option('--allow-origin <url>', 'as for serve, if this starts the server', addOrigin);
}

function toClientOptions({ port, agent, faculty = [], wait, allowOrigin = [] }: ClientFlags): McpOptions {
  return { port, name: agent, extraFaculties: faculty, timeoutMs: wait * 1000, allowedOrigins: allowOrigin };
}

program
  .name('webgpu-os')
  .version(manifest.version)
  // Subcommands inherit this.
  .configureOutput({ outputError: (message, write) => write(revealHiddenCharacters(message)) })
  .description('A browser microkernel for agents that change running interfaces.');

program
  .command('serve')
  .description('Serve the desktop, and the relay for outside agents, on this machine only.')
  .argument('[folder]', 'a desktop that `build` wrote (default: the stock one)')
  .option('--port <number>', 'stored data belongs to the port', createIntegerParser(0, 65_535), DEFAULT_PORT)
  .option(
    '--allow-origin <url>',
    'let an embedding host at that origin join the relay; can be repeated',
    addOrigin,
  )
  .option(
    '--idle-exit <seconds>',
    'stop after this long with no tab or client',
    createIntegerParser(1, 86_400),
  )
  .action(
    async (
      directory: string | undefined,
      {
        port,
        allowOrigin = [],
        idleExit,
      }: {
        port: number;
        allowOrigin?: string[];
        idleExit?: number;
      },
    ) => {
      const { closeWhenIdle, serveDesktop } = await import('./serve.ts');
      const server = await serveDesktop(
        directory ?? fileURLToPath(new URL(/* @vite-ignore */ '../desktop', import.meta.url)),
        port,
        allowOrigin,
      );
      if (idleExit) closeWhenIdle(server, idleExit * 1000);
      console.log(`WebGPU OS is at http://localhost:${(server.address() as AddressInfo).port}`);
    },
  );

addClientCommand('mcp', 'the client’s own name')
  .description('Be an MCP server on stdio for the desktop’s tools.')
  .action(async (flags: ClientFlags) => (await import('./mcp.ts')).serveMcp(toClientOptions(flags)));

addClientCommand('call', 'shell')
  .description('Call one tool and print the result as JSON. With no tool, list them.')
  .argument('[tool]')
  .argument('[json]', 'its input, or - to read that from stdin', '{}')
  .option('--text', 'print the compact text that a model is given')
  .addHelpText(
    'after',
    '\nIt exits with 0 on success, 1 on an error, and 2 while the operator has not decided.',
  )
  .action(async (tool: string | undefined, json: string, flags: ClientFlags & { text?: boolean }) => {
    const { callFromShell } = await import('./call.ts');
    process.exitCode = await callFromShell(tool, json, {
      ...toClientOptions(flags),
      name: flags.agent ?? 'shell',
      asText: flags.text === true,
    });
  });

addOfflineCommands(program);

await program.parseAsync().catch((error: Error) => program.error(error.message));
