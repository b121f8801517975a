import { batch, signal, type Signal } from '@preact/signals';
import * as z from 'zod';
import { parseUserJson, readUnicodeFile, requireListField } from '../../lib/json/user-json.ts';
import { AsyncActionState } from '../../lib/ui/async-action-state.ts';
import { getErrorMessage, unwrap, type Client, type SyscallOutput } from '../../microkernel/index.ts';
import {
  formatRule,
  parsePolicy,
  CompiledPolicy,
  setPermissions,
  tryPolicy,
  type OversightService,
  type PolicyDocument,
  type PolicyRule,
  type ToolCatalog,
} from '../../plugins/tool-firewall/contract.ts';
import { EMPTY_POLICY, formatPolicy } from './policy-text.ts';

/** Unsaved policy text, with the hash of the stored version that it is based on. */
export const PolicyDraft = z.strictObject({ text: z.string(), baseHash: z.string().nullable() });
export type PolicyDraft = z.infer<typeof PolicyDraft>;

export type DryRunResult = SyscallOutput<typeof tryPolicy> & {
  readonly candidatePolicy: PolicyDocument;
  /** Hash of the stored policy that `candidatePolicy` was compared with. */
  readonly storedHash: string | null;
};

/** State and actions of the editor for the operator's policy. */
export class PolicyEditorState {
  readonly actionState = new AsyncActionState();
  readonly draft: Signal<PolicyDraft | undefined>;
  /** The latest action's status message, and the draft that it replaced. */
  readonly lastAction = signal<
    { readonly message: string; readonly replacedDraft?: PolicyDraft | undefined } | undefined
  >(undefined);
  readonly dryRunResult = signal<DryRunResult | undefined>(undefined);
  readonly dryRunController = signal<AbortController | undefined>(undefined);
  readonly isSaving = signal(false);
  /** Incremented when the text is replaced programmatically rather than typed. */
  readonly #replacementCount = signal(0);
  readonly #operator: Client;
  readonly #oversight: OversightService;
  readonly #toolCatalog: ToolCatalog;
  #lastStoredText: string;

  constructor(
    draft: Signal<PolicyDraft | undefined>,
    operator: Client,
    oversight: OversightService,
    toolCatalog: ToolCatalog,
  ) {
    this.draft = draft;
    this.#operator = operator;
    this.#oversight = oversight;
    this.#toolCatalog = toolCatalog;
    this.#lastStoredText = this.#storedText;
  }

  get text(): string {
    return this.draft.value?.text ?? this.#storedText;
  }

  /** Changes when the editor must reload `text`. */
  get version(): string {
    return String(this.#replacementCount.value);
  }

  /** Whether the stored policy has changed since the draft's `baseHash`. */
  get isOutdated(): boolean {
    return this.#baseHash !== this.#oversight.policies().storedHash;
  }

  get #baseHash(): string | null {
    return this.draft.value ? this.draft.value.baseHash : this.#oversight.policies().storedHash;
  }

  get #storedText(): string {
    const { stored, storedText } = this.#oversight.policies();
    return stored ? formatPolicy(stored) : (storedText ?? formatPolicy(EMPTY_POLICY));
  }

  /** Loads a policy that was stored externally, unless there is a draft. */
  syncWithStored(): void {
    const text = this.#storedText;
    if (text !== this.#lastStoredText && !this.draft.value) this.replaceText(text);
    this.#lastStoredText = text;
  }

  setText(text: string): void {
    this.cancelDryRun();
    batch(() => {
      this.draft.value = text === this.#storedText ? undefined : { text, baseHash: this.#baseHash };
      this.dryRunResult.value = this.lastAction.value = undefined;
    });
  }

  replaceText(text: string): void {
    batch(() => {
      this.setText(text);
      this.actionState.error.value = undefined;
      this.#replacementCount.value++;
    });
  }

  discardDraft(): void {
    this.#replaceDraft(this.#storedText, 'Your draft was discarded.');
  }

  resetRules(): void {
    this.#replaceDraft(
      formatPolicy(EMPTY_POLICY),
      'The draft has no rules. Save it to replace the stored ones.',
    );
  }

  addRule(rule: PolicyRule): Promise<boolean> {
    return this.#runAction(async () => {
      const policy = parsePolicy(this.text);
      if (policy.rules.some((existingRule) => formatRule(existingRule) === formatRule(rule)))
        this.lastAction.value = { message: 'That rule is already there.' };
      else this.replaceText(formatPolicy({ ...policy, rules: [...policy.rules, rule] }));
    });
  }

  importFile(file: File): Promise<boolean> {
    return this.#runAction(async () => {
      try {
        const source = await readUnicodeFile(file);
        requireListField(parseUserJson(source, 'It'), 'rules', 'It', 'a policy');
        const text = formatPolicy(parsePolicy(source));
        this.#replaceDraft(text, `${file.name} is in the editor. Nothing changes until you save.`);
      } catch (cause) {
        throw new Error(`${file.name} was not imported. ${getErrorMessage(cause)}`, { cause });
      }
      // Validate now, so that an unknown name is reported and can be corrected in the editor.
      new CompiledPolicy(this.text, 'operator', this.#toolCatalog);
    });
  }

  startDryRun(): Promise<boolean> {
    return this.#runAction(async () => {
      const candidatePolicy = parsePolicy(this.text);
      const { storedHash } = this.#oversight.policies();
      const { signal: abortSignal } = (this.dryRunController.value = new AbortController());
      const result = await this.#operator.call(tryPolicy, candidatePolicy, { signal: abortSignal });
      if (abortSignal.aborted) return;
      this.dryRunController.value = undefined;
      this.dryRunResult.value = { ...unwrap(result), candidatePolicy, storedHash };
    });
  }

  cancelDryRun(): void {
    this.dryRunController.value?.abort();
    this.dryRunController.value = undefined;
  }

  /** Compare-and-swap: saves only if the stored policy's hash still equals `expectedHash`. */
  async save(expectedHash = this.#baseHash): Promise<void> {
    if (this.isSaving.value) return;
    this.isSaving.value = true;
    await this.#runAction(async () => {
      const { text } = this;
      const result = await this.#operator.call(setPermissions, { ...parsePolicy(text), expectedHash });
      if (!result.ok && result.error.code === 'conflict' && this.isOutdated)
        throw new Error('Not saved, because the stored rules have changed. Your draft is kept.');
      unwrap(result);
      // Text typed during the save remains an unsaved draft.
      const currentText = this.draft.value?.text ?? text;
      this.draft.value =
        currentText === text
          ? undefined
          : { text: currentText, baseHash: this.#oversight.policies().storedHash };
      this.lastAction.value = { message: 'Saved. These rules are in force.' };
    });
    this.isSaving.value = false;
  }

  /** Restores a replaced draft, including its `baseHash`. */
  restoreDraft(draft: PolicyDraft): void {
    batch(() => {
      this.draft.value = draft;
      this.replaceText(draft.text);
    });
  }

  #replaceDraft(text: string, message: string): void {
    const replacedDraft = this.draft.value;
    this.replaceText(text);
    this.lastAction.value = { message, replacedDraft };
  }

  #runAction(action: () => Promise<void>): Promise<boolean> {
    this.cancelDryRun();
    this.dryRunResult.value = this.lastAction.value = undefined;
    return this.actionState.run(action);
  }
}
