import * as z from 'zod';
import { revealHiddenCharacters } from '../../lib/text/text.ts';
import { DOMAINS, normaliseTarget, Sha256 } from '../../microkernel/index.ts';
import type { DeclaredAuthority } from '../tool-firewall/contract.ts';
import { MAX_TOOLS, MAX_USES_ENTRIES } from './limits.ts';

export const PLUGINS_TREE = '/system/plugins';
export const INSTALLED_DIRECTORY = `${PLUGINS_TREE}/installed`;
export const getRecordPath = (id: string): string => `${INSTALLED_DIRECTORY}/${id}.json`;
export const getCodePath = (id: string): string => `${PLUGINS_TREE}/code/${id}.js`;

export const SYSCALL_FAMILY = 'plugin';
export const WINDOW_SERVICE_ID = 'sandbox.window';
/** The plugin's id in policy, the journal and the taskbar. No built-in id has this prefix. */
export const toSystemId = (id: string): string => `${SYSCALL_FAMILY}.${id}`;

export const PluginId = z
  .string()
  .regex(
    /^[a-z][a-z\d-]{0,23}$/,
    'expected up to 24 lower-case letters, digits or dashes, starting with a letter',
  );

/** Rejects hidden characters: the operator must be able to see everything that a model would read. */
const createVisibleTextSchema = (maxLength: number): z.ZodString =>
  z
    .string()
    .trim()
    .min(1)
    .max(maxLength)
    .refine(
      (text) => text.isWellFormed() && revealHiddenCharacters(text) === text && !/[\n\t]/.test(text),
      'holds a hidden character',
    );

const Target = z
  .string()
  .max(200)
  .regex(/^(?:\/[^*\\\p{C}]*|[\w.-]+:(?:\*|[^*\s\p{C}]+))$/u, {
    error: 'expected a path or "kind:name"',
    abort: true,
  })
  .refine((target) => normaliseTarget(target) === target, 'expected a path with no ".", ".." or last slash')
  .refine(
    (target) => !target.startsWith('/') || target.startsWith('/user/'),
    'expected a folder inside /user',
  );

/** A package's `manifest.json`. It declares the complete authority of the package's code. */
export const PackageManifest = z
  .strictObject({
    format: z.literal('webgpu-os-plugin'),
    version: z.literal(1, 'expected 1; a later one needs a newer release'),
    id: PluginId,
    title: createVisibleTextSchema(40),
    domains: z.array(z.enum(DOMAINS)),
    window: z.boolean(),
    uses: z
      .array(z.strictObject({ syscall: z.string().max(100), targets: z.array(Target).min(1).max(16) }))
      .max(MAX_USES_ENTRIES),
    tools: z
      .array(
        z.strictObject({
          name: z
            .string()
            .regex(
              /^[a-z\d-]+\.[A-Za-z][\w-]{0,29}$/,
              'expected the plugin’s id, a dot, and up to 30 letters, digits, dashes or underscores',
            ),
          summary: createVisibleTextSchema(500),
          inputSchema: z.looseObject({ type: z.literal('object') }),
        }),
      )
      .max(MAX_TOOLS),
  })
  .superRefine(({ id, tools }, context) => {
    for (const [index, { name }] of tools.entries()) {
      const path = ['tools', index, 'name'];
      if (!name.startsWith(`${id}.`))
        context.addIssue({ code: 'custom', path, message: `must start with "${id}."` });
      if (tools.findIndex((tool) => tool.name === name) < index)
        context.addIssue({ code: 'custom', path, message: 'is given twice' });
    }
  });
export type PackageManifest = z.infer<typeof PackageManifest>;

export const InstallRecord = z.strictObject({
  format: z.literal('webgpu-os-installed-plugin'),
  version: z.literal(1),
  manifest: PackageManifest,
  /** Code whose SHA-256 differs is not executed. */
  codeHash: Sha256,
  enabled: z.boolean(),
  installedAt: z.number(),
});
export type InstallRecord = z.infer<typeof InstallRecord>;

export function getPackageAuthority({
  id,
  title,
  domains,
  window,
  uses,
  tools,
}: PackageManifest): DeclaredAuthority {
  const dataClasses = ['public', 'operator'] as const;
  const toolDefaults = { domains: ['application'], dataClasses, effect: 'external', risk: 'medium' } as const;
  const defaultFlags = { operatorOnly: false, alwaysAsks: false, isFamily: false };
  return {
    id: toSystemId(id),
    kind: 'sandboxed',
    title,
    domains,
    dataClasses,
    trees: [],
    provides: {
      syscalls: tools.map(({ name }) => ({ name: toSystemId(name), ...toolDefaults, ...defaultFlags })),
      services: [],
      faculties: [],
    },
    uses: { syscalls: uses, services: window ? [{ name: WINDOW_SERVICE_ID }] : [] },
  };
}
