import type { PluginContext } from '../../microkernel/index.ts';
import { Files } from './services.ts';

/**
 * Calls `load` whenever another tab may have changed one of `trees`, with the changed paths if they are
 * known.
 */
export function syncWithOtherTabs(
  context: PluginContext,
  trees: readonly string[],
  load: (paths?: readonly string[]) => Promise<unknown>,
): void {
  const { signal, environment } = context;
  // Storage closes during shutdown, so errors after `signal` has aborted are ignored.
  const reload = (paths?: readonly string[]): void =>
    void load(paths).catch((error: unknown) => signal.aborted || environment.report(error));
  for (const tree of trees)
    context.onStop(
      context.resolve(Files).watch(tree, ({ paths, fromAnotherTab }) => fromAnotherTab && reload(paths)),
    );
  // A frozen or back/forward-cached page misses broadcasts, and they are not replayed.
  globalThis.document?.addEventListener('resume', () => reload(), { signal });
  globalThis.document?.addEventListener('visibilitychange', () => document.hidden || reload(), { signal });
}
