import * as z from 'zod';
import { Catalog, defineManifest, defineSyscall, defineToken, Sha256 } from '../../microkernel/index.ts';
import { ArtifactViews } from '../artifacts/contract.ts';
import { Notifications } from '../notifications/contract.ts';
import { Files } from '../storage/contract.ts';
import { AgentRules, Agents, Oversight } from '../tool-firewall/contract.ts';
import { Windows } from '../webgpu-compositor/contract.ts';
import { MAX_CODE_BYTES } from './limits.ts';
import type { PluginPackage } from './package.ts';
import type { PluginIntent } from './protocol.ts';
import {
  SYSCALL_FAMILY,
  PackageManifest,
  PluginId,
  PLUGINS_TREE,
  WINDOW_SERVICE_ID,
  type InstallRecord,
} from './records.ts';

export { resolveGrants } from './grants.ts';
export { findAddedAuthority } from './added-authority.ts';
export { toPackageManifest } from './package-manifest.ts';
export type { PluginLauncher } from './protocol.ts';
export { getPackageAuthority, toSystemId } from './records.ts';
export type { PluginPackage, PackageManifest, PluginIntent };

export const PLUGINS_FACULTY = 'plugins';
export const getPluginTarget = (id: string): string => `plugin:${id}`;

/** One node of the `ui` artifact grammar. */
export interface ViewNode {
  readonly type: string;
  readonly [field: string]: unknown;
}

/** The only service inside the sandbox. Naming it in `uses` gives a plugin a window. */
export const PluginWindow = defineToken<{
  /**
   * Replaces the window's content. Rejects, with the path of the invalid field, if `view` violates the
   * grammar.
   */
  show(view: ViewNode): Promise<void>;
  onIntent(listener: (intent: PluginIntent) => unknown): void;
  onOpen(listener: () => unknown): void;
}>(WINDOW_SERVICE_ID);

export interface InstalledPlugin {
  readonly id: string;
  /** Undefined if the record cannot be read. */
  readonly record: InstallRecord | undefined;
  readonly state: 'starting' | 'running' | 'stopped' | 'disabled';
  /** Why it stopped. It can contain text from the plugin. */
  readonly reason: string | undefined;
  /** The JSON of its latest view. */
  readonly view: string | undefined;
  /** Incremented for each view that it shows, because an identical view still resets its inputs. */
  readonly viewCount: number;
}

export interface InstalledPluginService {
  readonly list: () => InstalledPlugin[];
  readonly subscribe: (listener: () => void) => () => void;
  /** Reads a ZIP, for `sandbox.install` or `sandbox.update`. */
  readonly readPackage: (zip: Blob) => Promise<PluginPackage>;
  readonly sendIntent: (id: string, intent: PluginIntent) => void;
  readonly notifyOpened: (id: string) => void;
  readonly restart: (id: string) => void;
}

/** For the operator's own controls. */
export const InstalledPlugins = defineToken<InstalledPluginService>('sandbox.installed');

const EmptyOutput = z.strictObject({});
const operatorSyscallFields = {
  domains: ['files'],
  dataClasses: ['operator'],
  effect: 'durable',
  risk: 'high',
  operatorOnly: true,
} as const;
const installSyscallFields = {
  ...operatorSyscallFields,
  input: z.strictObject({ manifest: PackageManifest, code: z.string().max(MAX_CODE_BYTES) }),
  output: z.strictObject({ codeHash: Sha256 }),
  targets: ({ manifest: { id } }: PluginPackage) => [getPluginTarget(id)],
};
const pluginSyscallFields = {
  ...operatorSyscallFields,
  output: EmptyOutput,
  targets: ({ id }: { id: string }) => [getPluginTarget(id)],
};

export const installPlugin = defineSyscall({
  name: 'sandbox.install',
  summary: 'Install a package, or replace an installed one, once the operator has seen its authority.',
  ...installSyscallFields,
  alwaysAsks: true,
  prompt: { approve: 'Install', deny: 'Cancel' },
});

export const updatePlugin = defineSyscall({
  name: 'sandbox.update',
  summary: 'Replace an installed package with one that asks for no more.',
  ...installSyscallFields,
});

export const enablePlugin = defineSyscall({
  name: 'sandbox.enable',
  summary: 'Turn an installed plugin on or off, in every tab.',
  input: z.strictObject({ id: PluginId, enabled: z.boolean() }),
  ...pluginSyscallFields,
});

export const removePlugin = defineSyscall({
  name: 'sandbox.remove',
  summary: 'Stop a plugin and delete its code. The files that it wrote stay.',
  input: z.strictObject({ id: PluginId }),
  ...pluginSyscallFields,
});

export const restorePlugin = defineSyscall({
  name: 'sandbox.restore',
  summary: 'Restore the plugin that this tab last removed, with the operator’s rules for it.',
  input: z.strictObject({ id: PluginId }),
  ...pluginSyscallFields,
});

export const pluginTool = defineSyscall({
  name: SYSCALL_FAMILY,
  summary: 'Call a tool of an installed plugin.',
  isFamily: true,
  input: z.record(z.string(), z.json()),
  output: z.unknown(),
  domains: ['application'],
  dataClasses: ['operator'],
  effect: 'external',
  risk: 'medium',
  prompt: { approve: 'Run', deny: 'Deny' },
});

export const manifest = defineManifest({
  id: 'sandbox',
  title: 'Sandbox',
  domains: ['application', 'files'],
  dataClasses: ['operator'],
  provides: {
    syscalls: [installPlugin, updatePlugin, enablePlugin, removePlugin, restorePlugin, pluginTool],
    services: [InstalledPlugins],
    faculties: [{ name: PLUGINS_FACULTY, targets: [getPluginTarget('*')], allow: [], ask: [pluginTool] }],
  },
  uses: {
    services: [Files, Agents, AgentRules, Oversight, Catalog],
    optional: [ArtifactViews, Windows, Notifications],
  },
  trees: [PLUGINS_TREE],
});
