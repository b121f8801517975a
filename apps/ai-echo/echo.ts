import { computed, signal } from '@preact/signals';
import { collapseWhitespace, pluralize } from '../../lib/text/text.ts';
import { AsyncActionState } from '../../lib/ui/async-action-state.ts';
import { isLocalOnly, Operator, unwrap, type Client, type PluginContext } from '../../microkernel/index.ts';
import { Patches, type PatchViewer } from '../../plugins/live-patch/contract.ts';
import { listEndpoints, type Endpoint } from '../../plugins/models/contract.ts';
import { restoreFromBin } from '../../plugins/storage/contract.ts';
import {
  createBlankConversation,
  forkWithoutPrivateTurns,
  clearPrivateClass,
  forkConversation,
  raiseAllTurns,
} from './branching.ts';
import { ChatSession } from './chat.ts';
import { ConfirmationPromptState } from './confirmation.ts';
import { acceptsDefaultEndpoint, findPinnedEndpoint, pinEndpoint } from './endpoint-pin.ts';
import type { ConversationRepository } from './library.ts';
import { MAX_CUSTOM_TITLE_CHARACTERS } from './limits.ts';
import { DataClassPropagator } from './privacy/class-propagator.ts';
import { updatePrivateSources } from './privacy/private-sources.ts';
import type { Conversation } from './records.ts';
import { RunExecutor } from './runner.ts';
import { restrictToScope } from './scope.ts';
import { readConversation } from './transfer.ts';

/**
 * AI Echo's conversations and the operator's actions on them. The actions that start a run are in
 * `run-commands.ts`.
 */
export class ConversationController {
  readonly chat;
  readonly endpoints = signal<readonly Endpoint[]>([]);
  /** The open conversation's endpoint. */
  readonly endpoint = computed((): Endpoint | undefined => this.getEndpoint(this.chat.value));
  /** Holds an error that belongs to no turn. */
  readonly actionState = new AsyncActionState();
  readonly confirmation = new ConfirmationPromptState();
  readonly context: PluginContext;
  readonly operator: Client;
  readonly viewer: PatchViewer;
  readonly library: ConversationRepository;
  readonly propagator: DataClassPropagator;
  readonly runner: RunExecutor;
  /** The chats that were opened in this window, or that have a draft. */
  readonly chats = signal<readonly ChatSession[]>([]);
  #reportedUnreadablePaths = '';

  constructor(context: PluginContext, propagator = new DataClassPropagator(context)) {
    this.context = context;
    this.operator = context.resolve(Operator);
    this.viewer = context.resolve(Patches);
    this.propagator = propagator;
    this.library = propagator.library;
    this.runner = new RunExecutor(context, this.operator, propagator);
    this.chat = signal(this.getChat(createBlankConversation(context.environment)));
  }

  /**
   * Opens `chatWithDraft`, or else `conversationId`, or else the latest conversation. `refresh` loads the
   * others.
   */
  async start(chatWithDraft?: ChatSession, conversationId?: string): Promise<void> {
    await this.actionState.runInBackground(() =>
      Promise.all([this.loadEndpoints(), this.library.refresh(1)]),
    );
    const previous = conversationId === undefined ? undefined : await this.library.reload(conversationId);
    this.open(
      chatWithDraft?.conversation.value ?? previous?.conversation ?? this.library.conversations.value[0],
    );
  }

  /** Loads the changes that other tabs and Files have stored. */
  async refresh(): Promise<void> {
    await this.actionState.runInBackground(async () => {
      const [, unreadablePaths] = await Promise.all([this.loadEndpoints(), this.library.refresh()]);
      for (const chat of this.chats.value) {
        if (chat === this.runner.activeRun.value?.chat) continue;
        chat.syncFromStored(this.library.find(chat.id));
        if (chat.isDeleted) this.#removeChat(chat);
      }
      if (!this.endpoint.value) this.#assignDefaultEndpoint(this.chat.value);
      const previouslyReported = this.#reportedUnreadablePaths;
      this.#reportedUnreadablePaths = unreadablePaths.toSorted().join();
      if (unreadablePaths.length > 0 && previouslyReported !== this.#reportedUnreadablePaths)
        throw new Error(
          `${pluralize(unreadablePaths.length, 'file')} in Conversations, such as ${unreadablePaths[0]}, could not be opened. Nothing was changed. Import says what is wrong with one.`,
        );
    });
  }

  /** Returns undefined if the operator has to select an endpoint. */
  getEndpoint(chat: ChatSession): Endpoint | undefined {
    return findPinnedEndpoint(this.endpoints.value, chat.conversation.value, chat.defaultPin.value);
  }

  async loadEndpoints(): Promise<void> {
    this.endpoints.value = unwrap(await this.context.client.call(listEndpoints, {})).endpoints;
  }

  getChat(conversation: Conversation): ChatSession {
    const existingChat = this.chats.value.find(({ id }) => id === conversation.id);
    const chat = existingChat ?? new ChatSession(conversation, this.library, this.context);
    if (!existingChat) this.chats.value = [...this.chats.value, chat];
    return chat;
  }

  /** Without `conversation`, starts a new one. */
  open(conversation?: Conversation): ChatSession {
    const emptyChat = this.chats.value.find(
      (chat) => chat.turns().length === 0 && !isLocalOnly(chat.conversation.value.dataClass),
    );
    const chat = conversation
      ? this.getChat(conversation)
      : (emptyChat ?? this.getChat(createBlankConversation(this.context.environment)));
    if (!conversation && !chat.hasDraft && chat !== this.chat.value)
      chat.conversation.value = createBlankConversation(this.context.environment);
    this.#assignDefaultEndpoint(chat);
    this.actionState.error.value = undefined;
    if (chat !== this.chat.value) this.confirmation.cancel();
    return (this.chat.value = chat);
  }

  selectEndpoint(endpoint: Endpoint): void {
    this.confirmation.cancel();
    void this.actionState.run(() =>
      this.#updateConversation((conversation) => ({ ...conversation, ...pinEndpoint(endpoint) })),
    );
  }

  /**
   * Switches the open conversation to a saved endpoint only if it has no content to send, or no endpoint yet.
   */
  offerSavedEndpoint(endpoint: Endpoint, isNew: boolean): void {
    const chat = this.chat.value;
    const conversation = chat.conversation.value;
    if (!isNew && conversation.endpointId !== endpoint.endpointId) return;
    const isBlank = conversation.turns.length === 0 && !chat.hasDraft;
    if (isBlank || (acceptsDefaultEndpoint(conversation) && !(chat.hasDraft && chat.defaultPin.value)))
      this.selectEndpoint(endpoint);
  }

  async rename(title: string): Promise<void> {
    if (title.length > MAX_CUSTOM_TITLE_CHARACTERS)
      throw new Error(`A title holds at most ${MAX_CUSTOM_TITLE_CHARACTERS} characters.`);
    return this.#updateConversation((conversation) => ({
      ...conversation,
      title: collapseWhitespace(title) || conversation.title,
    }));
  }

  /**
   * Applies to every turn and to the conversation's outputs. Switches to the local endpoint, if there is
   * exactly one.
   */
  makePrivate(): Promise<void> {
    const [localEndpoint, ...otherLocalEndpoints] = this.endpoints.value.filter(
      ({ locality }) => locality === 'local',
    );
    const shouldSwitchEndpoint =
      localEndpoint && otherLocalEndpoints.length === 0 && this.endpoint.value?.locality === 'remote';
    this.propagator.setReport(this.chat.value.id, undefined);
    return this.#updateConversation((conversation) => ({
      ...raiseAllTurns(conversation, 'private'),
      ...(shouldSwitchEndpoint && pinEndpoint(localEndpoint)),
    }));
  }

  /** Allowed only if no turn was added since it became private. The conversation's outputs remain private. */
  async undoPrivate(): Promise<void> {
    const chat = this.chat.value;
    await this.#updateConversation((conversation) => {
      const { turns, cleanTurns = 0, madePrivateAtTurn = 0 } = conversation;
      if (Math.max(cleanTurns, madePrivateAtTurn) < turns.length)
        throw new Error(
          'This conversation holds private data, so it stays private. Fork it without that part.',
        );
      return clearPrivateClass(conversation);
    }, true);
    const message =
      'This conversation is no longer private. Its files and artifacts keep their class, which you can change in Files and the Studio.';
    this.propagator.setReport(
      chat.id,
      chat.conversation.value.privateSources && { message, outputNames: [] },
    );
  }

  async fork(turnCount = this.chat.value.turns().length): Promise<void> {
    await this.#addConversation(
      forkConversation(await this.getCheckedConversation(), turnCount, this.context.environment),
    );
  }

  async forkWithoutPrivateData(): Promise<void> {
    const fork = forkWithoutPrivateTurns(await this.getCheckedConversation(), this.context.environment);
    await this.#addConversation(fork);
    if (fork.turns.length === 0)
      this.propagator.setReport(fork.id, {
        message: 'All of that conversation is private, so this one starts empty.',
        outputNames: [],
      });
  }

  /**
   * Returns the open conversation with its current data class and `privateSources`, for a fork or an export.
   */
  async getCheckedConversation(): Promise<Conversation> {
    const chat = this.chat.value;
    const stored = await this.library.reload(chat.id);
    const conversation = raiseAllTurns(chat.conversation.value, stored?.conversation.dataClass ?? 'public');
    return updatePrivateSources(conversation, await this.propagator.loadSnapshot(conversation));
  }

  async importFile(file: File): Promise<void> {
    await this.#addConversation(await readConversation(file, this.context.environment));
  }

  async delete(conversation: Conversation): Promise<void> {
    const chat = this.getChat(conversation);
    this.#requireIdle(chat);
    const itemId = await chat.runExclusively(() => this.library.trash(chat.id));
    const [text, attachments] = [chat.draft.value, chat.attachments.value];
    this.#removeChat(chat);
    this.actionState.undoOffer.value = {
      message: `“${conversation.title}” is in the Recycle Bin.`,
      undo: async () => {
        unwrap(await this.operator.call(restoreFromBin, { itemId }));
        await this.refresh();
        const restored = this.open(this.library.find(chat.id)?.conversation);
        if (restored.id !== chat.id || restored.hasDraft) return;
        restored.draft.value = text;
        restored.attachments.value = attachments;
      },
    };
  }

  async #addConversation(conversation: Conversation): Promise<void> {
    const snapshot = await this.propagator.loadSnapshot(conversation);
    const chat = new ChatSession(
      await restrictToScope(conversation, snapshot, this.operator),
      this.library,
      this.context,
    );
    if (chat.turns().length > 0) await chat.save();
    this.chats.value = [...this.chats.value, chat];
    this.open(chat.conversation.value);
  }

  async #updateConversation(
    change: (conversation: Conversation) => Conversation,
    asOperator = false,
  ): Promise<void> {
    const chat = this.chat.value;
    this.#requireIdle(chat);
    const applyChange = (): unknown => (chat.conversation.value = change(chat.conversation.value));
    if (chat.turns().length === 0) applyChange();
    else
      await chat.runExclusively(async () => {
        applyChange();
        await chat.save(asOperator);
        await this.propagator.updateChat(chat);
      });
  }

  #requireIdle(chat: ChatSession): void {
    if (this.runner.activeRun.value?.chat === chat)
      throw new Error('This conversation is running. Stop it first.');
  }

  /** The draft moves to a new conversation, with its endpoint, only if the removed one was not private. */
  #removeChat(chat: ChatSession): void {
    this.chats.value = this.chats.value.filter((otherChat) => otherChat !== chat);
    if (this.chat.value !== chat) return;
    const { dataClass } = chat.conversation.value;
    const successor = this.open();
    if (isLocalOnly(dataClass) || chat.draft.value === '' || successor.hasDraft) return;
    const endpoint = this.getEndpoint(chat);
    successor.conversation.value = createBlankConversation(this.context.environment);
    successor.defaultPin.value = endpoint && pinEndpoint(endpoint);
    successor.draft.value = chat.draft.value;
  }

  /**
   * Prefers the open conversation's endpoint, then the most recently used. A chat with a draft keeps its
   * endpoint.
   */
  #assignDefaultEndpoint(chat: ChatSession): void {
    if (chat.hasDraft) return;
    const endpoints = this.endpoints.value;
    const lastUsedId = this.library.conversations.value.find(({ endpointId }) => endpointId)?.endpointId;
    const candidates = [
      this.endpoint.value,
      endpoints.find(({ endpointId }) => endpointId === lastUsedId),
      ...endpoints,
    ];
    const isPrivate = isLocalOnly(chat.conversation.value.dataClass);
    const endpoint = candidates.find(
      (candidate) => candidate && (!isPrivate || candidate.locality === 'local'),
    );
    chat.defaultPin.value = endpoint && pinEndpoint(endpoint);
  }
}
