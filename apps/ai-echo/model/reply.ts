import type { ProviderOptions, StreamPart } from './adapters/adapter.ts';
import { ModelError, type ModelErrorEndpoint } from './failures.ts';

/** `providerOptions` holds whatever the provider attached to the part, such as a signature. */
export type ModelResponsePart = { providerOptions?: ProviderOptions } & (
  | { readonly type: 'text' | 'reasoning'; text: string }
  | { readonly type: 'call'; readonly id: string; readonly name: string; text: string; isComplete: boolean }
);

export interface ModelResponse {
  readonly parts: readonly ModelResponsePart[];
  readonly finishReason: 'whole' | 'length' | 'filtered';
  /** Provider metadata for the entire reply. */
  readonly providerOptions: ProviderOptions | undefined;
  readonly inputTokens: number | undefined;
  readonly outputTokens: number | undefined;
  /** Ollama identifies itself, even when it is set up as another provider. */
  readonly isFromOllama: boolean;
  /** The model's real context size, if the server reports it. */
  readonly contextTokens?: number | undefined;
}

/** Called with each streamed chunk. */
export type ResponseChunkListener = (type: ModelResponsePart['type'], chunk: string) => void;

/**
 * Placeholder for a malformed call, which Gemini omits from its response. It lets the model receive an error
 * result.
 */
const UNREADABLE_CALL: ModelResponsePart = {
  type: 'call',
  id: '',
  name: 'unreadable_call',
  text: '',
  isComplete: false,
};

/** Resolves only if the provider sent a finish reason. */
export async function readModelResponse(
  stream: ReadableStream<StreamPart>,
  endpoint: ModelErrorEndpoint,
  listener?: ResponseChunkListener,
): Promise<ModelResponse> {
  const parts: ModelResponsePart[] = [];
  const openParts = new Map<string, ModelResponsePart>();
  const startPart = (key: string, part: ModelResponsePart): ModelResponsePart => {
    parts.push(part);
    openParts.set(key, part);
    return part;
  };
  const reader = stream.getReader();
  for (let readResult = await reader.read(); !readResult.done; readResult = await reader.read()) {
    const event = readResult.value;
    switch (event.type) {
      case 'text-start':
      case 'text-delta':
      case 'text-end':
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const type = event.type.startsWith('text') ? 'text' : 'reasoning';
        const key = `${type} ${event.id}`;
        const part =
          (!event.type.endsWith('start') && openParts.get(key)) || startPart(key, { type, text: '' });
        part.providerOptions = event.providerMetadata ?? part.providerOptions;
        if ('delta' in event) {
          part.text += event.delta;
          listener?.(type, event.delta);
        }
        break;
      }
      case 'tool-input-start':
        startPart(`call ${event.id}`, {
          type: 'call',
          id: event.id,
          name: event.toolName,
          text: '',
          isComplete: false,
        });
        break;
      case 'tool-input-delta':
        listener?.('call', event.delta);
        break;
      case 'tool-call': {
        const { toolCallId: id, toolName: name, input: text, providerMetadata: providerOptions } = event;
        const startedIndex = parts.findIndex(
          (part) => part.type === 'call' && part.id === id && !part.isComplete,
        );
        parts[startedIndex < 0 ? parts.length : startedIndex] = {
          type: 'call',
          id,
          name,
          text,
          isComplete: true,
          providerOptions,
        };
        break;
      }
      case 'error':
        throw event.error;
      case 'finish': {
        const { unified, raw } = event.finishReason;
        if (raw === 'MALFORMED_FUNCTION_CALL' || raw === 'UNEXPECTED_TOOL_CALL') parts.push(UNREADABLE_CALL);
        else if (unified === 'error' || raw === 'error') throw new ModelError('server', endpoint);
        // The adapters report a finish whenever the stream closes.
        else if (unified === 'interrupted' || (unified === 'other' && raw === undefined))
          throw new ModelError('dropped', endpoint);
        else if (unified === 'other' && parts.length === 0) throw new ModelError('rejected', endpoint, raw);
        const { openaiCompatible, server } = event.providerMetadata ?? {};
        return {
          parts,
          finishReason: unified === 'length' ? 'length' : unified === 'content-filter' ? 'filtered' : 'whole',
          providerOptions: openaiCompatible && { openaiCompatible },
          isFromOllama: server?.isOllama === true,
          // Servers that do not count tokens report zero.
          inputTokens: event.usage.inputTokens.total || undefined,
          outputTokens: event.usage.outputTokens.total || undefined,
        };
      }
    }
  }
  throw new ModelError('dropped', endpoint);
}

export function getResponseText({ parts }: Pick<ModelResponse, 'parts'>): string {
  return parts.map(({ type, text }) => (type === 'text' ? text : '')).join('');
}
