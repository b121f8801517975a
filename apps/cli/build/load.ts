import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { getErrorMessage } from '../../../microkernel/index.ts';
import defaultDesktop from '../../desktop/enabled.ts';
import { requireVite } from './require-vite.ts';
import { stubStylesPlugin } from './stub-styles.ts';

/** Runs `callback` and prefixes the message of any error with `file`. */
export async function withFileContext<Value>(
  file: string,
  callback: () => Value | Promise<Value>,
): Promise<Value> {
  if (!existsSync(file)) throw new Error(`${file}: there is no such file.`);
  try {
    return await callback();
  } catch (cause) {
    throw new Error(`${file}: ${appendProviderHint(getErrorMessage(cause))}`, { cause });
  }
}

/** Appends the default plugin that provides the service or syscall that `message` reports as missing. */
function appendProviderHint(message: string): string {
  const missingName = /"([^"]+)", which no enabled plugin provides/.exec(message)?.[1];
  const provider = defaultDesktop.plugins.find(({ manifest: { provides } }) =>
    [...provides.services, ...provides.syscalls].some(({ name }) => name === missingName),
  )?.manifest;
  return provider ? `${message} Add the ${provider.kind} “${provider.title}”.` : message;
}

/** Evaluates a TypeScript or JavaScript module and returns its exports. No plugin is started. */
export async function loadModuleExports(file: string): Promise<Record<string, unknown>> {
  await requireVite();
  // Vite would otherwise set `NODE_ENV` to development, which would also affect later builds.
  process.env.NODE_ENV = 'production';
  const [{ runnerImport }, { createBaseConfig }] = await Promise.all([
    import('vite'),
    import('./library.ts'),
  ]);
  const options = { ...createBaseConfig(stubStylesPlugin), logLevel: 'silent' } as const;
  return (await runnerImport<Record<string, unknown>>(resolve(file), options)).module;
}
