import { isObject } from '../../../lib/json/objects.ts';
import type { Endpoint } from '../../../plugins/models/contract.ts';
import type { Attachment, ToolCall, Turn } from '../records.ts';
import type { PromptMessage, ContentPart } from './adapters/adapter.ts';
import { ReplayableResponse } from './replay.ts';
import type { ModelResponsePart } from './reply.ts';
import {
  formatAttachment,
  describeResults,
  formatNotice,
  formatObservation,
  quoteCalls,
} from './prompt-text.ts';

type ModelTurn = Extract<Turn, { type: 'model' }>;
type CallPart = Extract<ContentPart<'assistant'>, { type: 'tool-call' }>;

/**
 * Returns messages that every provider accepts: the first and last are not the assistant's, roles alternate,
 * and each call has a result. With `quotesCalls`, the calls of a turn that cannot be replayed are sent as
 * text.
 */
export function toMessages(turns: readonly Turn[], endpoint: Endpoint, quotesCalls = false): PromptMessage[] {
  const messages: PromptMessage[] = [];
  const usedIds = new Set<string>();
  for (const turn of turns) {
    if (turn.replaced) continue;
    if (turn.type !== 'model') {
      appendMessage(messages, { role: 'user', content: toUserParts(turn) });
    } else if (quotesCalls && !ReplayableResponse.findReply(turn, endpoint)) {
      appendMessage(messages, { role: 'assistant', content: toTextParts(turn.text) });
      appendMessage(messages, { role: 'user', content: toTextParts(quoteCalls(turn.calls)) });
    } else {
      for (const message of toModelMessages(turn, endpoint, usedIds)) appendMessage(messages, message);
    }
  }
  const createNoticeMessage = (text: string): PromptMessage => ({
    role: 'user',
    content: toTextParts(formatNotice(text)),
  });
  if (messages[0]?.role !== 'user')
    messages.unshift(createNoticeMessage('The start of this conversation is left out.'));
  if (messages.at(-1)?.role === 'assistant') messages.push(createNoticeMessage('Continue.'));
  return messages;
}

function appendMessage(messages: PromptMessage[], message: PromptMessage): void {
  const lastMessage = messages.at(-1);
  if (message.content.length === 0) return;
  if (message.role === 'assistant' && lastMessage?.role === 'assistant') {
    messages[messages.length - 1] = { ...message, content: [...lastMessage.content, ...message.content] };
  } else if (message.role === 'user') {
    const content = lastMessage?.role === 'user' ? lastMessage.content : [];
    if (lastMessage?.role !== 'user') messages.push({ role: 'user', content });
    // Merge adjacent text parts: a single part is serialized as a plain string, the only form that some
    // servers accept.
    for (const part of message.content) {
      const previousPart = content.at(-1);
      if (previousPart?.type === 'text' && part.type === 'text') previousPart.text += `\n\n${part.text}`;
      else content.push(part);
    }
  } else {
    messages.push(message);
  }
}

/** Providers reject blank text and lone surrogates. */
function toTextParts(text: string): { type: 'text'; text: string }[] {
  return text.trim() === '' ? [] : [{ type: 'text', text: text.toWellFormed() }];
}

export function toUserParts(turn: Turn): ContentPart<'user'>[] {
  if (turn.type === 'user')
    return [...(turn.attachments ?? []).flatMap(toAttachmentParts), ...toTextParts(turn.text)];
  if (turn.type === 'intent' || turn.type === 'control') return toTextParts(formatObservation(turn));
  return turn.type === 'notice' && turn.forModel ? toTextParts(formatNotice(turn.text)) : [];
}

function toAttachmentParts(file: Attachment): ContentPart<'user'>[] {
  if ('text' in file) return toTextParts(formatAttachment(file.name, file.text));
  return [
    ...toTextParts(formatAttachment(file.name)),
    {
      type: 'file',
      mediaType: file.mediaType,
      data: { type: 'data', data: file.base64 },
      filename: file.name,
    },
  ];
}

function toModelMessages(turn: ModelTurn, endpoint: Endpoint, usedIds: Set<string>): PromptMessage[] {
  const reply = ReplayableResponse.findReply(turn, endpoint);
  const calls = turn.calls.map((call) => toCallPart(call, allocateCallId(reply && call.callId, usedIds)));
  const text = toTextParts(turn.text);
  if (text.length === 0 && calls.length === 0) return [];
  const outputs = describeResults(turn.calls);
  return [
    reply
      ? {
          role: 'assistant',
          content: toReplayedParts(reply.parts, calls),
          providerOptions: reply.providerOptions,
        }
      : { role: 'assistant', content: [...text, ...calls] },
    {
      role: 'tool',
      content: calls.flatMap(({ toolCallId, toolName }, index) => {
        const output = outputs[index];
        return output ? [{ type: 'tool-result' as const, toolCallId, toolName, output }] : [];
      }),
    },
  ];
}

function toReplayedParts(
  parts: readonly ModelResponsePart[],
  calls: readonly CallPart[],
): ContentPart<'assistant'>[] {
  const remainingCalls = [...calls];
  return parts.flatMap(({ type, text, providerOptions }): ContentPart<'assistant'>[] => {
    if (type === 'reasoning') return [{ type, text, providerOptions }];
    return (type === 'text' ? toTextParts(text) : remainingCalls.splice(0, 1)).map((part) => ({
      ...part,
      providerOptions,
    }));
  });
}

function toCallPart({ tool, input, detached }: ToolCall, toolCallId: string): CallPart {
  const toolName = tool
    .replaceAll(/[^\w-]/g, '_')
    .replace(/^(?![a-z_])/i, '_')
    .slice(0, 64);
  return { type: 'tool-call', toolCallId, toolName, input: isObject(input) && !detached ? input : {} };
}

/**
 * Reuses `providerId` if it is valid and unused. Otherwise generates nine alphanumeric characters, the
 * strictest format that any provider requires.
 */
function allocateCallId(providerId: string | undefined, usedIds: Set<string>): string {
  let id = providerId !== undefined && /^[\w-]{1,64}$/.test(providerId) ? providerId : undefined;
  for (let counter = usedIds.size; id === undefined || usedIds.has(id); counter++)
    id = `call${counter.toString(36).padStart(5, '0')}`;
  usedIds.add(id);
  return id;
}
