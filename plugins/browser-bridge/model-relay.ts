import { OsError } from '../../microkernel/index.ts';
import type { TransportError, ModelRelayService } from '../models/contract.ts';
import { ModelConnection } from './model-connection.ts';
import { computeProviderId, type ModelRequest } from './model-protocol.ts';
import { segmentBody } from './model-segments.ts';

const DROPPED_CONNECTION: TransportError = { unanswered: 'dropped' };

/** Aborting `stopSignal` cancels every call in progress. */
export function createModelRelay(extensionId: string, stopSignal: AbortSignal): ModelRelayService {
  const openConnection = (request: ModelRequest, signal: AbortSignal): Promise<ModelConnection> =>
    ModelConnection.open(extensionId, request, AbortSignal.any([signal, stopSignal]));
  return {
    async listProviders(signal) {
      const response = await (await openConnection({ method: 'providers' }, signal)).receive();
      if (response?.type === 'providers') return response.providers;
      throw new OsError('unavailable', 'The extension stopped before it answered. Try again.');
    },
    createClient: (provider) => ({
      async listModels(signal) {
        const connection = await openConnection(
          { method: 'models', providerId: await computeProviderId(provider) },
          signal,
        );
        const response = await connection.receive();
        return response?.type === 'models' ? response.listing : DROPPED_CONNECTION;
      },
      async sendChat(model, { body, betas }, signal) {
        const { size, chunks } = segmentBody(body);
        const providerId = await computeProviderId(provider);
        const connection = await openConnection({ method: 'chat', providerId, model, betas, size }, signal);
        for (const [index, text] of chunks.entries())
          if (!(await connection.send({ type: 'chunk', index, text }))) return DROPPED_CONNECTION;
        const response = await connection.send({ type: 'commit' });
        if (response?.type === 'streaming')
          return { events: createEventStream(connection), contextTokens: response.contextTokens };
        return response?.type === 'transport-error' ? response.error : DROPPED_CONNECTION;
      },
    }),
  };
}

function createEventStream(connection: ModelConnection): ReadableStream<Uint8Array> {
  return new ReadableStream<string>({
    async pull(controller) {
      const message = await connection.receive();
      if (message?.type === 'events') controller.enqueue(message.text);
      else if (message?.type === 'end') controller.close();
      // A `TypeError`, as `fetch` throws for a truncated body.
      else controller.error(new TypeError('The stream was dropped.'));
    },
    cancel: connection.close,
  }).pipeThrough(new TextEncoderStream());
}
