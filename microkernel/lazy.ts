import { OsError } from './errors.ts';
import type { PluginContext } from './plugin.ts';
import type { Syscall } from './syscall.ts';

/**
 * Runs `load` on first use and caches the promise, since even a repeated dynamic import waits for a task. A
 * rejection is not cached.
 */
export function createLazyLoader<Loaded>(load: () => Promise<Loaded>): () => Promise<Loaded> {
  let loadPromise: Promise<Loaded> | undefined;
  return () =>
    (loadPromise ??= load().catch((cause: unknown) => {
      loadPromise = undefined;
      if (cause instanceof OsError) throw cause;
      throw new OsError('unavailable', 'A part of the program could not be loaded. Reload the page.', {
        cause,
      });
    }));
}

/** The subset of `PluginContext` that a module needs to register syscall handlers. */
export type HandlerContext = Pick<PluginContext, 'environment' | 'handle'>;

/**
 * Registers routes for `syscalls` immediately, and runs `define` on the first call to any of them to load all
 * their handlers. Before that there is no uncommitted work to discard or roll back. Returns a function that
 * resolves to the result of `define`.
 */
export function handleOnFirstUse<Loaded>(
  context: Pick<PluginContext, 'environment' | 'handle' | 'reserve'>,
  syscalls: readonly Syscall[],
  define: (context: HandlerContext) => Promise<Loaded>,
): () => Promise<Loaded> {
  const load = createLazyLoader(() => define(context));
  for (const syscall of syscalls) context.reserve(syscall, load);
  return load;
}
