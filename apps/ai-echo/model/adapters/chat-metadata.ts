import type { MetadataExtractor } from '@ai-sdk/openai-compatible';
import * as z from 'zod';
import type { ProviderOptions } from './adapter.ts';

const ReasoningDetail = z.record(z.string(), z.json());
type ReasoningDetail = z.infer<typeof ReasoningDetail>;
const ReasoningFields = z.object({
  reasoning: z.string().nullish(),
  reasoning_content: z.string().nullish(),
  reasoning_details: z.array(ReasoningDetail).nullish(),
});
/** A stream chunk, or a complete non-streamed response. */
const Chunk = z.object({
  system_fingerprint: z.string().nullish(),
  choices: z.array(z.object({ delta: ReasoningFields.nullish(), message: ReasoningFields.nullish() })),
});

/** Collects what the SDK drops: OpenRouter's signed reasoning, the field that held the reasoning, and the server's name. */
function createStreamExtractor(): {
  processChunk(chunk: unknown): void;
  buildMetadata(): ProviderOptions;
} {
  const details: ReasoningDetail[] = [];
  let reasoning = '';
  let isOllama = false;
  return {
    processChunk(chunk) {
      const { system_fingerprint: fingerprint, choices } = Chunk.safeParse(chunk).data ?? {};
      const fields = choices?.[0]?.delta ?? choices?.[0]?.message;
      isOllama ||= fingerprint === 'fp_ollama';
      if (!fields?.reasoning_content) reasoning += fields?.reasoning ?? '';
      for (const delta of fields?.reasoning_details ?? []) {
        const lastDetail = details.at(-1);
        if (
          lastDetail &&
          lastDetail.type === delta.type &&
          lastDetail.index === delta.index &&
          !('data' in delta)
        )
          mergeDetail(lastDetail, delta);
        else details.push(delta);
      }
    },
    buildMetadata: () => ({
      server: { isOllama },
      // The SDK copies these fields into the message that it sends back.
      openaiCompatible: {
        ...(details.length > 0 && { reasoning_details: details }),
        // A server that writes `reasoning`, such as Ollama, ignores or rejects the SDK's `reasoning_content`.
        ...(reasoning !== '' && { reasoning, reasoning_content: undefined }),
      },
    }),
  };
}

function mergeDetail(detail: ReasoningDetail, delta: ReasoningDetail): void {
  for (const [name, value] of Object.entries(delta)) {
    const previousValue = detail[name];
    const isAppendable = (name === 'text' || name === 'summary') && typeof previousValue === 'string';
    detail[name] = isAppendable && typeof value === 'string' ? previousValue + value : previousValue || value;
  }
}

export const metadataExtractor: MetadataExtractor = {
  createStreamExtractor,
  async extractMetadata({ parsedBody }) {
    const extractor = createStreamExtractor();
    extractor.processChunk(parsedBody);
    return extractor.buildMetadata();
  },
};
