import {
  toCanonicalJson,
  definePlugin,
  OsError,
  sha256,
  type SyscallInput,
  type Plugin,
} from '../../microkernel/index.ts';
import { Files } from '../storage/contract.ts';
import {
  listEndpoints,
  listExtensionProviders,
  listModels,
  manifest,
  ModelRelay,
  removeEndpoint,
  requestModel,
  restoreEndpoint,
  saveEndpoint,
  tryEndpoint,
  type ModelRelayService,
  type ProviderClient,
} from './contract.ts';
import { EndpointStore, withoutKey } from './endpoints.ts';
import { fetchModels } from './list-models.ts';
import { sendChat, type ProviderServer } from './send.ts';

export * from './contract.ts';

const createDirectClient = (server: ProviderServer): ProviderClient => ({
  listModels: (signal) => fetchModels(server, signal),
  sendChat: (model, request, signal) => sendChat(server, model, request, signal),
});

export function models(): Plugin {
  return definePlugin(manifest, (context) => {
    const endpoints = new EndpointStore(context.resolve(Files), context.environment);
    const requireRelay = (): ModelRelayService => {
      const service = context.find(ModelRelay);
      if (service) return service;
      throw new OsError(
        'unavailable',
        'The Browser Bridge plugin is not running, so nothing can be sent through the extension.',
      );
    };
    const createDraftClient = async (draft: SyscallInput<typeof listModels>): Promise<ProviderClient> =>
      draft.viaExtension
        ? requireRelay().createClient(draft)
        : createDirectClient(await endpoints.resolveDraftServer(draft));

    context.handle(listEndpoints, {
      run: async () => ({ endpoints: (await endpoints.list()).map(withoutKey) }),
    });

    context.handle(listExtensionProviders, {
      run: async (_, { signal }) => ({ providers: await requireRelay().listProviders(signal) }),
    });

    context.handle(saveEndpoint, {
      run: async (input) => withoutKey(await endpoints.save(input)),
      readback: async (saved) =>
        toCanonicalJson(withoutKey(await endpoints.get(saved.endpointId))) === toCanonicalJson(saved),
    });

    context.handle(restoreEndpoint, {
      run: ({ endpointId }) => endpoints.lastRemoval.restore(endpointId).then(() => ({})),
      readback: async (_, { endpointId }) =>
        (await endpoints.list()).some((stored) => stored.endpointId === endpointId),
    });

    context.handle(removeEndpoint, {
      run: async ({ endpointId }) => {
        await endpoints.remove(endpointId);
        return {};
      },
      readback: async (_, { endpointId }) =>
        (await endpoints.list()).every((stored) => stored.endpointId !== endpointId),
    });

    context.handle(listModels, {
      run: async (draft, { signal }) => (await createDraftClient(draft)).listModels(signal),
    });

    context.handle(tryEndpoint, {
      run: async ({ draft, ...request }, { signal }) =>
        (await createDraftClient(draft)).sendChat(draft.model, request, signal),
    });

    // The request goes to the endpoint that the firewall evaluated, even if another tab edits it between
    // `prepare` and `run`.
    context.handle(requestModel, {
      prepare: async ({ endpointId, destinationVersion, body }) => {
        const endpoint = await endpoints.get(endpointId);
        if (destinationVersion !== undefined && destinationVersion !== (endpoint.destinationVersion ?? 0))
          throw new OsError(
            'stale',
            `The address or locality of ${endpoint.model} has changed, so the request was not sent. Choose a model to continue.`,
          );
        return {
          endpoint,
          summary: `Send the conversation to ${new URL(endpoint.baseUrl).host}`,
          destination: endpoint.locality,
          isCallerOwned: true,
          payload: { baseUrl: endpoint.baseUrl, locality: endpoint.locality, bodyHash: await sha256(body) },
        };
      },
      run: async (input, call, { endpoint }) => {
        const client = endpoint.viaExtension
          ? requireRelay().createClient(endpoint)
          : createDirectClient(await endpoints.resolveServer(endpoint));
        return client.sendChat(endpoint.model, input, call.signal);
      },
    });
  });
}
