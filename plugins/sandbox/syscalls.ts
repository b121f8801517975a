import { revealHiddenCharacters } from '../../lib/text/text.ts';
import {
  Catalog,
  OsError,
  sha256,
  type ChangeDescription,
  type Handler,
  type PluginContext,
} from '../../microkernel/index.ts';
import { ArtifactViews } from '../artifacts/contract.ts';
import { UndoSlot } from '../storage/contract.ts';
import { AgentRules, describeAllowRules, Oversight } from '../tool-firewall/contract.ts';
import { enablePlugin, installPlugin, removePlugin, restorePlugin, updatePlugin } from './contract.ts';
import { resolveGrants } from './grants.ts';
import { findAddedAuthority } from './added-authority.ts';
import { MAX_PLUGINS } from './limits.ts';
import { toSystemId, type InstallRecord, type PackageManifest } from './records.ts';
import type { PluginRegistry } from './plugin-registry.ts';
import { createInstallRecord, type PackageStore } from './store.ts';

const createChange = (label: string, after: string): ChangeDescription => ({ label, before: '', after });

export function handleSyscalls(context: PluginContext, store: PackageStore, registry: PluginRegistry): void {
  const readRecord = async (id: string): Promise<InstallRecord | undefined> => (await store.getAll()).get(id);
  const writeRecord = async (...writeArguments: Parameters<PackageStore['write']>): Promise<void> => {
    const record = await store.write(...writeArguments);
    // A disabled or removed plugin must stop even if storage is temporarily unreadable.
    await registry.reload().catch(() => registry.applyRecord(writeArguments[0], record));
  };
  /** Throws if this system cannot grant the authority that `manifest` requests. */
  const describeAuthority = (manifest: PackageManifest): ChangeDescription[] => {
    if (manifest.window && !context.find(ArtifactViews))
      throw new OsError('unavailable', 'manifest.json: window: a window needs the artifacts plugin.');
    return [
      ...resolveGrants(manifest, context.resolve(Catalog)).map(({ syscall, targets, requiresApproval }) =>
        createChange(
          `${syscall.name}, ${requiresApproval ? 'when you approve' : 'without asking'}`,
          targets.join('\n'),
        ),
      ),
      ...(manifest.window ? [createChange('A window', 'Text, tables, charts and forms')] : []),
      ...manifest.tools.map(({ name, summary, inputSchema }) =>
        createChange(
          `Offers agents ${name}`,
          `${summary}\n${revealHiddenCharacters(JSON.stringify(inputSchema))}`,
        ),
      ),
    ];
  };
  const readback: Handler<typeof installPlugin>['readback'] = async ({ codeHash }, { manifest, code }) => {
    const record = await readRecord(manifest.id);
    return record?.codeHash === codeHash && (await store.readCode(record)) === code;
  };

  context.handle(installPlugin, {
    prepare: async ({ manifest, code }) => {
      const records = await store.getAll();
      if (!records.has(manifest.id)) requireCapacity(records.size);
      const existingRecord = records.get(manifest.id);
      const addedAuthority = existingRecord ? findAddedAuthority(existingRecord, manifest) : [];
      const authority = describeAuthority(manifest);
      return {
        summary: existingRecord
          ? `Replace the plugin “${existingRecord.manifest.title}” with this package`
          : `Install the plugin “${manifest.title}”. It runs in the sandbox, and is never given private data`,
        changes: [
          ...addedAuthority.map((description) => createChange(`New: it ${description}.`, '')),
          ...(authority.length > 0 ? authority : [createChange('It asks for no authority.', '')]),
          ...(manifest.uses.length > 0
            ? describeAllowRules(context.resolve(Oversight).policies(), toSystemId(manifest.id))
            : []),
        ],
        payload: { manifest, codeHash: await sha256(code), replaces: existingRecord?.codeHash ?? null },
      };
    },
    run: async (input) => {
      const record = await createInstallRecord(input, context.environment.now());
      await writeRecord(
        input.manifest.id,
        (existingRecord) => ({ ...record, enabled: existingRecord?.enabled ?? true }),
        input.code,
      );
      return { codeHash: record.codeHash };
    },
    readback,
  });

  context.handle(updatePlugin, {
    run: async (input) => {
      const { manifest, code } = input;
      describeAuthority(manifest);
      const record = await createInstallRecord(input, context.environment.now());
      const replaceRecord = (storedRecord: InstallRecord | undefined): InstallRecord => {
        const existingRecord = requireRecord(manifest.id, storedRecord);
        const [addedAuthority] = findAddedAuthority(existingRecord, manifest);
        if (addedAuthority)
          throw new OsError(
            'no-capability',
            `This package ${addedAuthority}, so it must be approved. Install it.`,
          );
        return { ...record, enabled: existingRecord.enabled };
      };
      await writeRecord(manifest.id, replaceRecord, code);
      return { codeHash: record.codeHash };
    },
    readback,
  });

  context.handle(enablePlugin, {
    run: async ({ id, enabled }) => (
      await writeRecord(id, (storedRecord) => ({ ...requireRecord(id, storedRecord), enabled })),
      {}
    ),
    readback: async (_, { id, enabled }) => (await readRecord(id))?.enabled === enabled,
  });

  const lastRemoval = new UndoSlot();
  context.handle(removePlugin, {
    run: async ({ id }) => {
      // A plugin that cannot be read can still be removed, but not restored.
      const record = await readRecord(id).catch(() => undefined);
      const code = record && (await store.readCode(record).catch(() => undefined));
      await writeRecord(id, () => undefined);
      // Delete its policy rules, because any other package can reuse the id.
      const restoreRules = await context.resolve(AgentRules).remove(toSystemId(id));
      lastRemoval.set(id, async () => {
        if (code === undefined) throw new OsError('corrupt', 'The plugin was damaged. Install it again.');
        const installed = await store.getAll();
        requireFreeId(id, installed.has(id));
        requireCapacity(installed.size);
        // The rules come first, since they may deny.
        await restoreRules();
        await writeRecord(id, (current) => (requireFreeId(id, current !== undefined), record), code);
      });
      return {};
    },
    readback: async (_, { id }) => !(await store.getAll()).has(id),
  });

  context.handle(restorePlugin, {
    run: ({ id }) => lastRemoval.restore(id).then(() => ({})),
    readback: async (_, { id }) => (await readRecord(id)) !== undefined,
  });
}

function requireCapacity(installedCount: number): void {
  if (installedCount >= MAX_PLUGINS)
    throw new OsError('limit', `At most ${MAX_PLUGINS} plugins can be installed. Remove one first.`);
}

function requireFreeId(id: string, isTaken: boolean): void {
  if (isTaken) throw new OsError('conflict', `Another plugin with the id "${id}" is installed now.`);
}

function requireRecord(id: string, record: InstallRecord | undefined): InstallRecord {
  if (record) return record;
  throw new OsError('not-found', `No plugin with the id "${id}" is installed.`);
}
