import { getOrderedManifests, OsError, requirePlugins, type Plugin } from '../../microkernel/index.ts';
import {
  manifest as firewall,
  parsePolicy,
  CompiledPolicy,
  toolFirewall,
  ToolCatalog,
  type PolicyDocument,
} from '../../plugins/tool-firewall/index.ts';
import type { DesktopDefinition } from './contract.ts';
import { createShellPlugin } from './index.ts';

export interface DesktopConfig {
  /** Namespaces stored data, to isolate it from other desktops on the same origin. */
  readonly name?: string;
  readonly plugins: readonly Plugin[];
  readonly apps: readonly Plugin[];
  /** Its `limits` apply in addition to the default rate limits. */
  readonly policy?: PolicyDocument;
}

/** Far above normal use. They stop an agent that is stuck in a loop. */
const DEFAULT_RATE_LIMITS = [
  { calls: 6000, seconds: 60 },
  { domain: 'network', calls: 300, seconds: 60 },
] as const;

/** Adds the firewall and the shell. Throws `invalid-input` for a config that could not boot. */
export function defineDesktop({
  name = 'desktop',
  plugins,
  apps,
  policy: inputPolicy,
  ...unknownFields
}: DesktopConfig): DesktopDefinition {
  const [unknownField] = Object.keys(unknownFields);
  if (unknownField)
    throw new OsError(
      'invalid-input',
      `"${unknownField}" is not a field. Use name, plugins, apps and policy.`,
    );
  if (typeof name !== 'string' || name === '')
    throw new OsError('invalid-input', 'name must be a non-empty string.');
  requirePlugins('plugins', plugins);
  requirePlugins('apps', apps);
  const firewallIndex = plugins.findIndex((plugin) => plugin.manifest.id === firewall.id);
  if (firewallIndex !== -1)
    throw new OsError(
      'invalid-input',
      `plugins[${firewallIndex}]: the firewall is always added. Give its rules as "policy".`,
    );
  const { limits = [], ...policyFields } = parsePolicy(inputPolicy ?? { rules: [] });
  const policy = { ...policyFields, limits: [...limits, ...DEFAULT_RATE_LIMITS] };
  // The shell goes last, so that the apps have declared their windows.
  const allPlugins = [toolFirewall({ policy }), ...plugins, ...apps, createShellPlugin()];
  const { document } = new CompiledPolicy(
    policy,
    'integrator',
    new ToolCatalog(getOrderedManifests(allPlugins)),
  );
  return { name, plugins: allPlugins, policy: document };
}
