import { effect } from '@preact/signals';
import * as z from 'zod';
import type { DataClass } from '../../microkernel/index.ts';
import { Drafts, type DraftCollection } from '../../plugins/storage/contract.ts';
import { createBlankConversation, raiseAllTurns } from './branching.ts';
import type { ChatSession } from './chat.ts';
import type { ConversationController } from './echo.ts';
import { Attachment } from './records.ts';

const MessageDraft = z.strictObject({
  text: z.string(),
  /** The endpoint selected when it was typed, which applies if its conversation has no file. */
  pin: z.strictObject({ endpointId: z.string(), destinationVersion: z.int() }).optional(),
});
type MessageDraft = z.infer<typeof MessageDraft>;

/**
 * Unsent messages, keyed by conversation id. Attachments are stored separately, so that a keystroke does not
 * rewrite them.
 */
export class ComposerDrafts {
  readonly #echo: ConversationController;
  readonly #messages: DraftCollection<MessageDraft>;
  readonly #attachments: DraftCollection<readonly Attachment[]>;

  static async open(echo: ConversationController): Promise<ComposerDrafts> {
    const service = echo.context.resolve(Drafts);
    const [messages, attachments] = await Promise.all([
      service.open('messages', MessageDraft),
      service.open<readonly Attachment[]>('attachments', z.array(Attachment)),
    ]);
    return new ComposerDrafts(echo, messages, attachments);
  }

  private constructor(
    echo: ConversationController,
    messages: DraftCollection<MessageDraft>,
    attachments: DraftCollection<readonly Attachment[]>,
  ) {
    this.#echo = echo;
    this.#messages = messages;
    this.#attachments = attachments;
  }

  /**
   * Restores each draft to its chat, or to a new chat with the draft's data class and endpoint. Returns the
   * chats by stored key.
   */
  async restore(): Promise<Map<string, ChatSession>> {
    const echo = this.#echo;
    const chats = new Map<string, ChatSession>();
    for (const [id, { dataClass }] of new Map<string, { dataClass: DataClass }>([
      ...this.#attachments.entries(),
      ...this.#messages.entries(),
    ])) {
      const message = this.#messages.get(id)?.value;
      const stored = await echo.library.reload(id);
      const chat = echo.getChat(
        stored?.conversation ?? raiseAllTurns(createBlankConversation(echo.context.environment), dataClass),
      );
      chat.draft.value = message?.text ?? '';
      chat.attachments.value = this.#attachments.get(id)?.value ?? [];
      chat.defaultPin.value = message?.pin;
      chats.set(id, chat);
    }
    return chats;
  }

  /** Mirrors the chats' drafts into the store, until the returned function is called. */
  track(): () => void {
    return effect(() => {
      const chats = this.#echo.chats.value.filter(({ hasDraft }) => hasDraft);
      for (const chat of chats) this.#store(chat);
      for (const collection of [this.#messages, this.#attachments])
        for (const [key] of collection.entries())
          if (!chats.some(({ id }) => id === key)) collection.delete(key);
    });
  }

  #store({ conversation, draft, attachments, defaultPin }: ChatSession): void {
    const { id, dataClass, endpointId, destinationVersion = 0 } = conversation.value;
    const pin = endpointId === undefined ? defaultPin.value : { endpointId, destinationVersion };
    const message = { text: draft.value, pin };
    const hasSameClass = (stored?: { dataClass: DataClass }): boolean => stored?.dataClass === dataClass;
    const [storedMessage, storedAttachments] = [this.#messages.get(id), this.#attachments.get(id)];
    if (!hasSameClass(storedMessage) || JSON.stringify(storedMessage?.value) !== JSON.stringify(message))
      this.#messages.set(id, message, dataClass);
    if (attachments.value.length === 0) this.#attachments.delete(id);
    else if (!hasSameClass(storedAttachments) || storedAttachments?.value !== attachments.value)
      this.#attachments.set(id, attachments.value, dataClass);
  }
}
