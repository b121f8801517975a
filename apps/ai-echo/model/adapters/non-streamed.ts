import type { ProviderModel, StreamPart } from './adapter.ts';

/** Presents the reply of a server that ignored `stream: true` as the stream that it should have sent. */
export function convertToStream({
  content,
  finishReason,
  usage,
  providerMetadata,
}: Awaited<ReturnType<ProviderModel['doGenerate']>>): ReadableStream<StreamPart> {
  return new ReadableStream({
    start(controller) {
      for (const [index, part] of content.entries()) {
        if (part.type === 'tool-call') controller.enqueue(part);
        else if (part.type === 'text' || part.type === 'reasoning')
          controller.enqueue({
            type: `${part.type}-delta`,
            id: String(index),
            delta: part.text,
            providerMetadata: part.providerMetadata,
          });
      }
      controller.enqueue({ type: 'finish', finishReason, usage, providerMetadata });
      controller.close();
    },
  });
}
