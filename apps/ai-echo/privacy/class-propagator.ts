import { signal } from '@preact/signals';
import {
  getErrorMessage,
  isLocalOnly,
  Operator,
  unwrap,
  type Client,
  type PluginContext,
} from '../../../microkernel/index.ts';
import { Notifications } from '../../../plugins/notifications/contract.ts';
import { FileIndex, setLabels, type FileIndexReader } from '../../../plugins/storage/contract.ts';
import { raiseAllTurns } from '../branching.ts';
import type { ChatSession } from '../chat.ts';
import { ConversationRepository, getConversationPath } from '../library.ts';
import { ConversationLocks } from '../locks.ts';
import type { Conversation } from '../records.ts';
import { formatOutputCounts, describePrivacyCoverage, listOutputNames } from './describe-outputs.ts';
import { getTurnReferences } from './file-references.ts';
import { FileSnapshot } from './file-snapshot.ts';
import { findOutputsToRaise, type ConversationOutput } from './outputs.ts';
import { findRaisedSources, raiseTurnsToSourceClass, updatePrivateSources } from './private-sources.ts';

export interface PrivacyReport {
  readonly message: string;
  readonly outputNames: readonly string[];
}

/**
 * Propagates a raised data class from a file to the conversations that used it, and from a conversation to
 * its outputs.
 */
export class DataClassPropagator {
  /** The latest privacy report by conversation id, until the operator dismisses it. */
  readonly reports = signal<ReadonlyMap<string, PrivacyReport>>(new Map());
  /** Incremented after each pass over the stored conversations. */
  readonly passCount = signal(0);
  readonly library: ConversationRepository;
  readonly #context: PluginContext;
  readonly #operator: Client;
  readonly #index: FileIndexReader;
  readonly #locks: ConversationLocks;
  #queuedPass: Promise<void> | undefined;

  constructor(context: PluginContext) {
    this.#context = context;
    this.#operator = context.resolve(Operator);
    this.#index = context.resolve(FileIndex);
    this.#locks = new ConversationLocks(context.hostName);
    this.library = new ConversationRepository(context.client, this.#operator);
  }

  loadSnapshot({ turns }: Conversation): Promise<FileSnapshot> {
    return FileSnapshot.load(this.#index, turns.flatMap(getTurnReferences));
  }

  /** The caller holds the conversation's lock. Returns the snapshot that the result is based on. */
  updateChat(chat: ChatSession): Promise<FileSnapshot> {
    return this.#locks.withPropagationLock(async () => {
      const initial = chat.conversation.value;
      const [file] = await this.#index.stat([getConversationPath(chat.id)]);
      chat.conversation.value = raiseAllTurns(chat.conversation.value, file?.dataClass ?? 'public');
      const before = chat.conversation.value;
      const [after, snapshot] = await this.#propagate(before, await this.loadSnapshot(before));
      // A streaming reply may have changed `turns` concurrently.
      if (after !== before) chat.conversation.value = { ...after, turns: chat.turns() };
      if (after !== initial && file) await chat.save();
      return snapshot;
    });
  }

  /** Calls that arrive while a pass is waiting to start share that pass. */
  updateStoredConversations(): Promise<void> {
    return (this.#queuedPass ??= this.#locks.withPropagationLock(async () => {
      this.#queuedPass = undefined;
      await this.library.refresh();
      let snapshot = await FileSnapshot.loadAll(this.#index);
      for (const conversation of this.library.conversations.value) {
        if (!conversation.unraisedTurnCount && updatePrivateSources(conversation, snapshot) === conversation)
          continue;
        await this.#updateStored(conversation.id).catch((error: unknown) =>
          this.#reportFailure(conversation.id, error),
        );
        snapshot = await FileSnapshot.loadAll(this.#index);
      }
      this.passCount.value++;
    }));
  }

  /** `undefined` dismisses the conversation's report. */
  setReport(conversationId: string, report: PrivacyReport | undefined): void {
    const reports = new Map(this.reports.value);
    if (report) reports.set(conversationId, report);
    else reports.delete(conversationId);
    this.reports.value = reports;
  }

  /** A running conversation's outputs are raised at once, and its own run updates its record. */
  #updateStored(conversationId: string): Promise<void> {
    return this.#locks.tryLock(conversationId, async (acquired) => {
      const stored = await this.library.reload(conversationId);
      if (!stored) return;
      const [updated, , outputs] = await this.#propagate(
        stored.conversation,
        await this.loadSnapshot(stored.conversation),
      );
      if (acquired && updated !== stored.conversation) await this.library.save(updated, stored);
      // Make private holds the lock, and its conversation is on screen with the report.
      const isOnScreen = !acquired && Boolean(stored.conversation.unraisedTurnCount);
      // Notifications are visible to agents, so they give no names.
      if (outputs.length > 0 && !isOnScreen)
        this.#context.find(Notifications)?.post({
          title: `${formatOutputCounts(outputs)} also made private`,
          body: 'A conversation wrote this from data that is now private. AI Echo has the list.',
        });
    });
  }

  /** Outputs are raised before their cause is recorded, so an interrupted update is repeated. */
  async #propagate(
    initial: Conversation,
    initialSnapshot: FileSnapshot,
  ): Promise<[Conversation, FileSnapshot, ConversationOutput[]]> {
    const raisedOutputs: ConversationOutput[] = [];
    let [conversation, snapshot] = [initial, initialSnapshot];
    for (;;) {
      const updated = updatePrivateSources(conversation, snapshot);
      const raisedSources = findRaisedSources(conversation, updated);
      conversation = updated;
      if (raisedSources.length === 0 && !conversation.unraisedTurnCount) break;
      const outputs = findOutputsToRaise(
        conversation,
        raisedSources,
        await FileSnapshot.loadAll(this.#index),
      );
      for (const { path, dataClass } of outputs)
        unwrap(await this.#operator.call(setLabels, { path, dataClass }));
      raisedOutputs.push(...outputs);
      if (conversation.unraisedTurnCount) conversation = { ...conversation, unraisedTurnCount: 0 };
      // The raised outputs become private sources themselves.
      if (outputs.length > 0) snapshot = await this.loadSnapshot(conversation);
    }
    if (isLocalOnly(conversation.dataClass)) conversation = raiseTurnsToSourceClass(conversation);
    await this.#reportOutputs(initial, raisedOutputs);
    return [conversation, snapshot, raisedOutputs];
  }

  async #reportOutputs(conversation: Conversation, outputs: readonly ConversationOutput[]): Promise<void> {
    const { id, unraisedTurnCount } = conversation;
    if (outputs.length === 0 && (!unraisedTurnCount || this.reports.value.has(id))) return;
    const message = unraisedTurnCount
      ? describePrivacyCoverage(conversation, outputs)
      : `This conversation used a file or an artifact that is now private. What it wrote afterwards was made private too: ${formatOutputCounts(outputs)}.`;
    this.setReport(id, { message, outputNames: await listOutputNames(outputs, this.#operator) });
  }

  #reportFailure(conversationId: string, error: unknown): void {
    if (this.#context.signal.aborted) return;
    const title = 'Some files could not be made private';
    this.setReport(conversationId, { message: `${title}. ${getErrorMessage(error)}`, outputNames: [] });
    this.#context.find(Notifications)?.post({
      title,
      body: 'A conversation wrote them from data that is now private. AI Echo has the cause, and tries again at the next start.',
    });
  }
}
