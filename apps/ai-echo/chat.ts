import { signal } from '@preact/signals';
import { createSerialQueue } from '../../lib/async/serial-queue.ts';
import { forEachFile } from '../../lib/ui/async-action-state.ts';
import { OsError, type PluginContext } from '../../microkernel/index.ts';
import { FileIndex } from '../../plugins/storage/contract.ts';
import type { Agent } from '../../plugins/tool-firewall/contract.ts';
import { isExchangeStart, raiseAllTurns, raiseDataClass, deriveTitle } from './branching.ts';
import type { EndpointPin } from './endpoint-pin.ts';
import type { ConversationRepository, StoredConversation } from './library.ts';
import { ConversationLocks } from './locks.ts';
import type { RunUsage } from './model/run.ts';
import { findFileIds } from './privacy/file-snapshot.ts';
import type { Attachment, Conversation, ToolCall, Turn } from './records.ts';
import type { TranscriptWriter } from './transcript.ts';
import { findAttachmentSource } from './untrusted.ts';

/**
 * One open conversation: its current state, its unsent draft, and the stored file version that it is based
 * on.
 */
export class ChatSession implements TranscriptWriter {
  readonly conversation;
  readonly draft = signal('');
  readonly attachments = signal<readonly Attachment[]>([]);
  /** The target of Point and edit. Its form also counts as a draft of this conversation. */
  readonly pickedElement = signal<HTMLElement | undefined>(undefined);
  /** The endpoint of a new conversation, until one is chosen or a message is sent. It is not stored. */
  readonly defaultPin = signal<EndpointPin | undefined>(undefined);
  /** Set while files are being read. */
  pendingAttach: Promise<void> | undefined;
  /** True from the click on Send, which can be well before the run starts, until the run ends. */
  isSending = false;
  /** Usage of the latest run. */
  readonly meter = signal<RunUsage | undefined>(undefined);
  /** During a run, any data that this agent reads raises the conversation's data class. */
  agent: Agent | undefined;
  readonly #context: PluginContext;
  readonly #library: ConversationRepository;
  readonly #enqueueAttach = createSerialQueue();
  readonly #enqueueSave = createSerialQueue();
  readonly #enqueueLock = createSerialQueue();
  #base: StoredConversation | undefined;
  /** The version in `#base`, including the fields that are never stored. */
  #savedConversation: Conversation;

  constructor(conversation: Conversation, library: ConversationRepository, context: PluginContext) {
    this.#base = library.find(conversation.id);
    this.#savedConversation = conversation;
    this.conversation = signal(conversation);
    this.#library = library;
    this.#context = context;
  }

  get id(): string {
    return this.conversation.value.id;
  }

  get hasDraft(): boolean {
    return this.draft.value !== '' || this.attachments.value.length > 0 || this.pendingAttach !== undefined;
  }

  /** True if the conversation's file was deleted and there are no unsaved changes. */
  get isDeleted(): boolean {
    return (
      this.#base !== undefined &&
      !this.#library.find(this.id) &&
      this.conversation.value === this.#savedConversation
    );
  }

  async attach(files: readonly File[]): Promise<void> {
    const pendingAttach = (this.pendingAttach = this.#enqueueAttach(async () => {
      const { readAttachment, appendAttachment } = await import('./attachments.ts');
      await forEachFile(files, async (file) => {
        const attachment = await readAttachment(file);
        this.attachments.value = appendAttachment(this.attachments.value, attachment);
      });
    }));
    try {
      await pendingAttach;
    } finally {
      if (this.pendingAttach === pendingAttach) this.pendingAttach = undefined;
    }
  }

  turns(): readonly Turn[] {
    return this.conversation.value.turns;
  }

  add(turn: Turn): void {
    this.setTurns([...this.turns(), turn]);
  }

  amend(change: Parameters<TranscriptWriter['amend']>[0]): void {
    const lastTurn = this.turns().at(-1);
    if (lastTurn) this.setTurns(this.turns().with(-1, { ...lastTurn, ...change }));
  }

  findFileIds(call: ToolCall): Promise<ToolCall['fileIds']> {
    return findFileIds(this.#context.resolve(FileIndex), call);
  }

  setTurns(turns: readonly Turn[]): void {
    const { title, untrusted } = this.conversation.value;
    const updated = {
      ...this.conversation.value,
      turns,
      title: title || deriveTitle(turns[0]),
      untrusted: untrusted ?? this.agent?.untrusted ?? findAttachmentSource(turns),
      updatedAt: this.#context.environment.now(),
    };
    // The request that led to private data can reveal some of it, so the whole exchange is private.
    const cleanTurns = Math.max(0, turns.findLastIndex(isExchangeStart));
    this.conversation.value = raiseDataClass(updated, this.agent?.dataClass ?? 'public', cleanTurns);
  }

  /** Saves are serialized, because each write passes the previous write's hash as `expectedHash`. */
  save(asOperator = false): Promise<void> {
    return this.#enqueueSave(async () => {
      if (this.#base && this.conversation.value === this.#savedConversation) return;
      try {
        await this.#write(asOperator);
      } catch (error) {
        if (!(error instanceof OsError && error.code === 'conflict')) throw error;
        // The file was changed in Files or by a restore. Keep both versions by saving under a new id.
        const fileClass = (await this.#library.reload(this.id))?.fileClass ?? 'public';
        const id = this.#context.environment.randomHex(8);
        this.conversation.value = { ...raiseAllTurns(this.conversation.value, fileClass), id };
        this.#base = undefined;
        await this.#write(asOperator);
      }
    });
  }

  /**
   * Applies a version that another tab has stored. If there are unsaved turns, they are kept and only the
   * data class is applied.
   */
  syncFromStored(stored: StoredConversation | undefined): void {
    if (!stored || stored === this.#base) return;
    if (this.conversation.value !== this.#savedConversation) {
      this.conversation.value = raiseAllTurns(this.conversation.value, stored.conversation.dataClass);
      return;
    }
    this.#base = stored;
    this.conversation.value = this.#savedConversation = stored.conversation;
  }

  /**
   * Runs `callback` on the latest version under a cross-tab lock. Two tabs that both resumed a run would
   * duplicate its side effects.
   */
  runExclusively<Value>(callback: () => Promise<Value>): Promise<Value> {
    const runLocked = async (acquired: boolean): Promise<Value> => {
      if (!acquired)
        throw new Error('This conversation is busy in another tab. Wait for it there, or fork it.');
      if (this.#base) this.syncFromStored(await this.#library.reload(this.id));
      return callback();
    };
    return this.#enqueueLock(() =>
      new ConversationLocks(this.#context.hostName).tryLockAfterPropagation(this.id, runLocked),
    );
  }

  async #write(asOperator: boolean): Promise<void> {
    const conversation = this.conversation.value;
    this.#base = await this.#library.save(conversation, this.#base, asOperator);
    this.#savedConversation = conversation;
  }
}
