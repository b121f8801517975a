import { definePlugin, rejectUnknownOptions, type Plugin } from '../../microkernel/index.ts';
import { Files, syncWithOtherTabs } from '../storage/contract.ts';
import { InstalledPlugins, manifest, type PluginLauncher } from './contract.ts';
import { INSTALLED_DIRECTORY } from './records.ts';
import { PluginRegistry } from './plugin-registry.ts';
import { PackageStore } from './store.ts';
import { handleSyscalls } from './syscalls.ts';

export * from './contract.ts';
export { runPlugin } from './runtime/index.ts';

export interface SandboxOptions {
  /** Replaces the iframe and its worker, which removes the isolation. For tests only. */
  readonly launch?: PluginLauncher;
}

export function sandbox({ launch, ...unknownOptions }: SandboxOptions = {}): Plugin {
  rejectUnknownOptions('sandbox', unknownOptions);
  const plugin = definePlugin(manifest, async (context) => {
    const store = new PackageStore(context.resolve(Files));
    const registry = new PluginRegistry({ context, store, launch });
    // Stop the plugins before the kernel drains calls: a pending call may be awaiting a plugin's response.
    context.signal.addEventListener('abort', () => registry.applyRecords(new Map()));
    syncWithOtherTabs(context, [INSTALLED_DIRECTORY], () => registry.reload());
    context.provide(InstalledPlugins, () => registry);
    handleSyscalls(context, store, registry);
    await registry.reload();
  });
  return { ...plugin, configured: launch && ['runs installed plugins outside its own frame'] };
}
