import { isLocalOnly } from '../../microkernel/index.ts';
import type { Endpoint } from '../../plugins/models/contract.ts';
import { isExchangeStart } from './branching.ts';
import type { Conversation } from './records.ts';

/** Identifies an endpoint with the URL and locality that it had when it was selected. */
export interface EndpointPin {
  readonly endpointId: string;
  readonly destinationVersion: number;
}

export function pinEndpoint({ endpointId, destinationVersion = 0 }: Endpoint): EndpointPin {
  return { endpointId, destinationVersion };
}

export function matchesPin(
  endpoint: Endpoint,
  pin: Partial<Pick<Conversation, keyof EndpointPin>> | undefined,
): boolean {
  return (
    endpoint.endpointId === pin?.endpointId &&
    (endpoint.destinationVersion ?? 0) === (pin.destinationVersion ?? 0)
  );
}

/** `defaultPin` applies only until an endpoint is chosen or a message is sent. There is no other fallback. */
export function findPinnedEndpoint(
  endpoints: readonly Endpoint[],
  conversation: Conversation,
  defaultPin?: EndpointPin,
): Endpoint | undefined {
  const pin = acceptsDefaultEndpoint(conversation) ? defaultPin : conversation;
  const endpoint = endpoints.find((candidate) => matchesPin(candidate, pin));
  if (endpoint?.locality !== 'remote' || conversation.destinationVersion !== undefined) return endpoint;
  // A record without `destinationVersion` may name an endpoint that the operator never chose for it.
  const lastReply = conversation.turns.findLast((turn) => turn.type === 'model');
  return lastReply?.local ? undefined : endpoint;
}

export function requireLocalIfPrivate({ dataClass }: Conversation, { locality }: Endpoint): void {
  if (isLocalOnly(dataClass) && locality === 'remote')
    throw new Error(`This conversation is ${dataClass}, so it cannot be sent to a remote model.`);
}

export function acceptsDefaultEndpoint({ endpointId, turns }: Conversation): boolean {
  return endpointId === undefined && !turns.some((turn) => turn.type === 'model' || isExchangeStart(turn));
}
