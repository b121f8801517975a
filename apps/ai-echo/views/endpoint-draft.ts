import { computed, signal } from '@preact/signals';
import { getErrorMessage, unwrap, type Client } from '../../../microkernel/index.ts';
import {
  PROVIDER_PRESETS,
  saveEndpoint,
  type EndpointInput,
  type Endpoint,
  type ExtensionProvider,
  type ListedModel,
  type ProviderId,
} from '../../../plugins/models/contract.ts';
import type { WaitListener } from '../model/stall-detector.ts';

type EndpointTask = 'list' | 'test' | 'save';

export interface TaskOutcome {
  readonly task: EndpointTask;
  readonly state: 'working' | 'done' | 'failed';
  readonly text: string;
}

const getOrigin = (url: string): string | undefined => URL.parse(url)?.origin;

/** State of the endpoint form. It sends no request until one of the form's buttons is pressed. */
export class EndpointDraft {
  readonly fields;
  readonly listedModels = signal<readonly ListedModel[] | undefined>(undefined);
  /** Outcome of the latest task. It applies to the settings at that time, so any change clears it. */
  readonly outcome = signal<TaskOutcome | undefined>(undefined);
  readonly keepsKey = computed(
    (): boolean =>
      !this.fields.value.viaExtension &&
      this.#savedEndpoint?.hasKey === true &&
      getOrigin(this.#savedEndpoint.baseUrl) === getOrigin(this.fields.value.baseUrl),
  );
  readonly #operator: Client;
  readonly #savedEndpoint: Endpoint | undefined;
  #taskController: AbortController | undefined;

  constructor(operator: Client, savedEndpoint: Endpoint | undefined) {
    this.#operator = operator;
    this.#savedEndpoint = savedEndpoint;
    const {
      endpointId,
      provider = 'anthropic',
      model = '',
      locality = 'remote',
      contextTokens,
      silenceSeconds,
      limits,
      viaExtension,
    } = savedEndpoint ?? {};
    const baseUrl = savedEndpoint?.baseUrl ?? PROVIDER_PRESETS[provider].baseUrl;
    this.fields = signal<EndpointInput>({
      endpointId,
      provider,
      baseUrl,
      model,
      locality,
      contextTokens,
      silenceSeconds,
      limits,
      viaExtension,
    });
  }

  update(change: Partial<EndpointInput>): void {
    this.cancelTask();
    if ('baseUrl' in change) this.listedModels.value = undefined;
    this.fields.value = { ...this.fields.value, ...change };
  }

  /**
   * Resets the provider-specific fields, so that `apiKey` and a local `locality` never carry over to another
   * provider.
   */
  chooseProvider(provider: ProviderId): void {
    const { baseUrl } = PROVIDER_PRESETS[provider];
    this.update({
      provider,
      baseUrl,
      model: '',
      apiKey: undefined,
      locality: 'remote',
      contextTokens: undefined,
    });
  }

  chooseRoute(viaExtension: boolean): void {
    this.chooseProvider(this.fields.value.provider);
    this.update(viaExtension ? { viaExtension, baseUrl: '' } : { viaExtension: undefined });
  }

  chooseExtensionProvider(extensionProvider: ExtensionProvider): void {
    this.chooseProvider(extensionProvider.provider);
    this.update(extensionProvider);
  }

  chooseModel(model: string): void {
    const findContextTokens = (modelId: string): number | undefined =>
      this.listedModels.value?.find(({ id }) => id === modelId)?.contextTokens;
    const { contextTokens, model: previousModel } = this.fields.value;
    // Discard a context size that came from the previous model's list entry. Keep one that the operator
    // typed.
    this.update({
      model,
      contextTokens:
        findContextTokens(model) ??
        (contextTokens === findContextTokens(previousModel) ? undefined : contextTokens),
    });
  }

  loadModels(): Promise<void> {
    return this.#runTask('list', 'Asking for the list…', async (draft, abortSignal, onWait) => {
      const { fetchModelList } = await import('../model/connection-test.ts');
      const models = await fetchModelList(this.#operator, draft, abortSignal, onWait);
      abortSignal.throwIfAborted();
      this.listedModels.value = models;
      const contextTokens = draft.contextTokens ?? models.find(({ id }) => id === draft.model)?.contextTokens;
      this.fields.value = { ...this.fields.value, contextTokens };
      return models.length > 0
        ? ''
        : 'The endpoint lists no model that can chat with tools. You can still type an id.';
    });
  }

  testConnection(): Promise<void> {
    return this.#runTask('test', 'Waiting for the model…', async (draft, abortSignal, onWait) => {
      const { testConnection } = await import('../model/connection-test.ts');
      return testConnection(this.#operator, draft, abortSignal, onWait);
    });
  }

  async save(onSaved: (endpoint: Endpoint) => void): Promise<void> {
    if (this.outcome.value?.task === 'save' && this.outcome.value.state !== 'failed') return;
    await this.#runTask('save', '', async (draft) => {
      onSaved(unwrap(await this.#operator.call(saveEndpoint, draft)));
      return '';
    });
  }

  cancelTask(): void {
    this.#taskController?.abort();
    this.outcome.value = undefined;
  }

  async #runTask(
    task: EndpointTask,
    progressText: string,
    callback: (draft: EndpointInput, abortSignal: AbortSignal, onWait: WaitListener) => Promise<string>,
  ): Promise<void> {
    this.cancelTask();
    const { signal: abortSignal } = (this.#taskController = new AbortController());
    const fields = this.fields.value;
    const draft = { ...fields, apiKey: fields.apiKey || (this.keepsKey.value ? undefined : '') };
    const showWait: WaitListener = (notice) => {
      if (!abortSignal.aborted) this.outcome.value = { task, state: 'working', text: notice ?? progressText };
    };
    showWait(undefined);
    const outcome = await callback(draft, abortSignal, showWait).then(
      (text): TaskOutcome => ({ task, state: 'done', text }),
      (error: unknown): TaskOutcome => ({ task, state: 'failed', text: getErrorMessage(error) }),
    );
    if (!abortSignal.aborted) this.outcome.value = outcome;
  }
}
