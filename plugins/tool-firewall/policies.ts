import { hasNewerVersion } from '../../lib/json/stored-json.ts';
import { getErrorMessage, OsError, type Quota } from '../../microkernel/index.ts';
import type { IntegrityCheckedFile, ConfinedFiles, RecoveryHandler } from '../storage/contract.ts';
import { matchesAgent } from './agent-matching.ts';
import { DEFAULT_QUOTA } from './limits.ts';
import { PERMISSIONS_VERSION, type PolicyDocument, type QuotaSetting } from './policy.ts';
import { PERMISSIONS_PATH } from './records.ts';
import { findUnmatchableReason } from './rule-validation.ts';
import { formatRule, CompiledPolicy, type CompiledRateLimit, type CompiledRule } from './rules.ts';
import type { ToolCatalog } from './tool-catalog.ts';

export interface EffectivePolicy {
  readonly rules: readonly CompiledRule[];
  readonly limits: readonly CompiledRateLimit[];
  readonly quotas: readonly QuotaSetting[];
  /** Why the stored rules could not be loaded. */
  readonly loadError?: string | undefined;
}

/** The integrator's rules and the operator's stored ones. */
export class PolicyStore implements RecoveryHandler {
  readonly integratorPolicy: CompiledPolicy;
  operatorPolicy: CompiledPolicy | undefined;
  storedFile: IntegrityCheckedFile | undefined;
  effectivePolicy: EffectivePolicy;
  readonly #toolCatalog: ToolCatalog;
  readonly #files: ConfinedFiles;
  readonly #onChange: () => void;

  constructor(input: unknown, toolCatalog: ToolCatalog, files: ConfinedFiles, onChange: () => void) {
    this.integratorPolicy = new CompiledPolicy(input, 'integrator', toolCatalog);
    this.integratorPolicy.validate((rule) => findUnmatchableReason(rule, toolCatalog, []));
    this.effectivePolicy = this.integratorPolicy;
    this.#toolCatalog = toolCatalog;
    this.#files = files;
    this.#onChange = onChange;
  }

  /** The effective policy that would result if the argument were the operator's policy. */
  withOperatorPolicy({ rules, limits, quotas }: CompiledPolicy): EffectivePolicy {
    const { integratorPolicy } = this;
    return {
      rules: [...integratorPolicy.rules, ...rules],
      limits: [...integratorPolicy.limits, ...limits],
      quotas: [...integratorPolicy.quotas, ...quotas],
    };
  }

  /** For each field, the minimum of the settings that match `agentId`, or else the default. */
  getQuota(agentId: string): Quota {
    if (this.effectivePolicy.quotas.length === 0) return DEFAULT_QUOTA;
    const settings = this.effectivePolicy.quotas.filter(({ agent = '*' }) =>
      matchesAgent(agent, agentId, true),
    );
    const getLimit = (field: keyof Quota): number => {
      const values = settings.flatMap((setting) => setting[field] ?? []);
      return values.length > 0 ? Math.min(...values) : DEFAULT_QUOTA[field];
    };
    return { artifacts: getLimit('artifacts'), bytes: getLimit('bytes'), files: getLimit('files') };
  }

  /**
   * Compiles the operator's replacement policy. Already stored rules skip validation, so environment changes
   * cannot invalidate them.
   */
  compileReplacement(document: PolicyDocument, agentIds: readonly string[]): CompiledPolicy {
    const compiled = this.compile(document);
    const storedRules = new Set(this.operatorPolicy?.document.rules.map(formatRule));
    compiled.validate((rule) =>
      storedRules.has(formatRule(rule))
        ? undefined
        : findUnmatchableReason(rule, this.#toolCatalog, agentIds),
    );
    return compiled;
  }

  /**
   * Removes the entries for `agentId`. Resolves to a function that appends them again; rule order does not
   * affect decisions.
   */
  async removeAgent(agentId: string): Promise<() => Promise<void>> {
    const isForAgent = ({ agent = '*' }: Pick<QuotaSetting, 'agent'>): boolean =>
      agent !== '*' && matchesAgent(agent, agentId, false);
    await this.load();
    const removed = filterEntries(this.operatorPolicy?.document, isForAgent);
    if (Object.values(removed).every((entries) => !entries?.length)) return async () => undefined;
    await this.#replacePolicy(filterEntries(this.operatorPolicy?.document, (entry) => !isForAgent(entry)));
    return async () => {
      await this.load();
      if (this.effectivePolicy.loadError !== undefined)
        throw new OsError('corrupt', this.effectivePolicy.loadError);
      const { rules, limits, quotas } = filterEntries(this.operatorPolicy?.document, () => true);
      await this.#replacePolicy({
        rules: [...rules, ...removed.rules],
        limits: removed.limits ? [...(limits ?? []), ...removed.limits] : limits,
        quotas: removed.quotas ? [...(quotas ?? []), ...removed.quotas] : quotas,
      });
    };
  }

  async #replacePolicy(document: unknown): Promise<void> {
    await this.store(this.compile(document), this.storedFile?.hash ?? null);
    await this.load();
  }

  compile(document: unknown): CompiledPolicy {
    return new CompiledPolicy(document, 'operator', this.#toolCatalog);
  }

  async load(): Promise<void> {
    let policyOrError: CompiledPolicy | string | undefined;
    try {
      [this.storedFile] = await this.#files.readMany([PERMISSIONS_PATH]);
      policyOrError = this.storedFile && this.#parseStoredPolicy(this.storedFile);
    } catch (error) {
      // Fail closed: the stored rules may have become stricter, so the previous ones cannot be reused.
      policyOrError = getErrorMessage(error);
    }
    this.operatorPolicy = typeof policyOrError === 'string' ? undefined : policyOrError;
    this.effectivePolicy =
      typeof policyOrError === 'object'
        ? this.withOperatorPolicy(policyOrError)
        : { ...this.withOperatorPolicy(this.compile({ rules: [] })), loadError: policyOrError };
    this.#onChange();
  }

  /** If `expectedHash` is defined, the write is a compare-and-swap on the stored file's hash. */
  async store({ document }: CompiledPolicy, expectedHash: string | null | undefined): Promise<void> {
    const record = { format: 'webgpu-os-permissions', version: PERMISSIONS_VERSION, ...document };
    // A stored rule may name an external tool that no longer exists, but a new rule must name an existing
    // tool.
    const listToolNames = (policy: PolicyDocument | undefined): string[] =>
      [...(policy?.rules ?? []), ...(policy?.limits ?? [])].flatMap(({ tool }) => tool ?? []);
    const previousToolNames = new Set(listToolNames(this.operatorPolicy?.document));
    const unknownTool = listToolNames(document).find(
      (tool) => !previousToolNames.has(tool) && !this.#toolCatalog.findSyscall(tool),
    );
    if (unknownTool)
      throw new OsError('invalid-input', `Policy: no connected server provides the tool "${unknownTool}".`);
    const [file] = await this.#files.readMany([PERMISSIONS_PATH]);
    if (file?.intact && hasNewerVersion(file.content, PERMISSIONS_VERSION))
      throw new OsError(
        'conflict',
        'The stored permissions come from a newer release, and were left as they are.',
      );
    const expected = expectedHash === undefined ? (file?.hash ?? null) : expectedHash;
    await this.#files.transact([
      { path: PERMISSIONS_PATH, expected, content: JSON.stringify(record, null, 2) },
    ]);
  }

  readonly plan: RecoveryHandler['plan'] = async (backup) => {
    const backupFile = backup.get(PERMISSIONS_PATH);
    const [currentFile] = await this.#files.readMany([PERMISSIONS_PATH]);
    if (!backupFile || (currentFile?.intact && currentFile.hash === backupFile.hash))
      return { changes: [], writes: [] };
    const policyOrError = this.#parseStoredPolicy(backupFile);
    if (typeof policyOrError === 'string')
      return {
        changes: [{ label: `The permissions are left out: ${policyOrError}`, before: '', after: '' }],
        writes: [],
      };
    const formatPolicy = (policy: CompiledPolicy | undefined): string =>
      [
        ...(policy?.document.rules.map(formatRule) ?? []),
        ...(policy?.limits.map(({ key }) => `limit ${key}`) ?? []),
        ...(policy?.quotas.map((quota) => `quota ${JSON.stringify(quota)}`) ?? []),
      ].join('\n') || 'No rules';
    return {
      changes: [
        {
          label: 'Permissions',
          before: formatPolicy(this.operatorPolicy),
          after: formatPolicy(policyOrError),
        },
      ],
      writes: [{ path: PERMISSIONS_PATH, expected: currentFile?.hash ?? null, copyOf: backupFile }],
    };
  };

  onApplied(): Promise<void> {
    return this.load();
  }

  /** Returns the compiled rules, or an error message. */
  #parseStoredPolicy({ intact, content }: IntegrityCheckedFile): CompiledPolicy | string {
    if (!intact || typeof content !== 'string') return `${PERMISSIONS_PATH} is damaged.`;
    if (hasNewerVersion(content, PERMISSIONS_VERSION))
      return `${PERMISSIONS_PATH} comes from a newer release.`;
    try {
      return this.compile(content);
    } catch (error) {
      return getErrorMessage(error);
    }
  }
}

function filterEntries(
  document: CompiledPolicy['document'] | undefined,
  predicate: (entry: Pick<QuotaSetting, 'agent'>) => boolean,
): Pick<CompiledPolicy['document'], 'rules' | 'limits' | 'quotas'> {
  return {
    rules: document?.rules.filter(predicate) ?? [],
    limits: document?.limits?.filter(predicate),
    quotas: document?.quotas?.filter(predicate),
  };
}
