// Approval requests, and the grants that they become. Only the popup can approve a request.
import { redactLikelySecrets } from '../../lib/secrets/prefilter.ts';
import { toCanonicalJson, hashJson, OsError, sha256, toBytes } from '../../microkernel/index.ts';
import type {
  ActionDescription,
  TabMutationRequest,
  GrantStatus,
  TabMetadata,
} from '../../plugins/browser-bridge/contract.ts';
import { abbreviateChanges } from '../../plugins/live-patch/contract.ts';
import {
  GRANT_TTL_MS,
  MAX_REQUEST_CHARACTERS,
  MAX_GRANT_REQUESTS,
  MAX_GRANT_REQUESTS_PER_SESSION,
  APPROVAL_TIMEOUT_MS,
} from '../limits.ts';
import type { SessionOwner } from '../page/messages.ts';
import { createStoredValue } from './stored-value.ts';

/** Contains none of the action's style or code. Likely secrets in its text are masked. */
export interface GrantRequest extends Pick<ActionDescription, 'summary' | 'inventory' | 'changes'> {
  /** The hash of the mutation, owner, origin and frames that the request is bound to. */
  readonly binding: string;
  readonly owner: SessionOwner;
  readonly tab: TabMetadata;
  readonly frames: readonly { readonly frameId: number; readonly documentId: string }[];
  readonly epoch: number;
  readonly method: TabMutationRequest['action']['kind'];
  readonly argumentsHash: string;
  readonly argumentBytes: number;
  readonly standing: Exclude<GrantStatus, 'expired'>;
  readonly expiresAt: number;
}

const requests = createStoredValue<readonly GrantRequest[]>(chrome.storage.session, 'requests', []);

const filterUnexpired = (storedRequests: readonly GrantRequest[]): GrantRequest[] =>
  storedRequests.filter(({ expiresAt }) => expiresAt > Date.now());

// Only the top frame is ever a target: a frame inside a page is protected.
const listFrames = ({ page }: TabMutationRequest): GrantRequest['frames'] => [
  { frameId: 0, documentId: page.documentId },
];

export function computeBinding(
  mutation: TabMutationRequest,
  owner: SessionOwner,
  { origin }: TabMetadata,
): Promise<string> {
  return hashJson({ mutation, owner, origin, frames: listFrames(mutation) });
}

export async function listPendingRequests(): Promise<GrantRequest[]> {
  return filterUnexpired(await requests.read()).filter(({ standing }) => standing === 'pending');
}

/** Whether a pending request was decided or dropped. Pages need no notification of other changes. */
export function hasPendingRequestEnded({
  oldValue = [],
  newValue = [],
}: chrome.storage.StorageChange = {}): boolean {
  const listPendingBindings = (storedRequests: unknown): string[] =>
    (storedRequests as GrantRequest[]).flatMap(({ binding, standing }) =>
      standing === 'pending' ? binding : [],
    );
  return listPendingBindings(oldValue).some((binding) => !listPendingBindings(newValue).includes(binding));
}

export async function getGrantStatus(binding: string): Promise<GrantStatus> {
  return (
    filterUnexpired(await requests.read()).find((request) => request.binding === binding)?.standing ??
    'expired'
  );
}

/** Idempotent: a request with the same binding is not added again. */
export async function addGrantRequest(
  mutation: TabMutationRequest,
  owner: SessionOwner,
  tab: TabMetadata,
  { summary, inventory, changes }: Omit<ActionDescription, 'page'>,
): Promise<void> {
  const bytes = toBytes(toCanonicalJson(mutation.action));
  const [binding, argumentsHash] = await Promise.all([computeBinding(mutation, owner, tab), sha256(bytes)]);
  const maskedChanges = abbreviateChanges(await redactLikelySecrets(changes), MAX_REQUEST_CHARACTERS);
  await requests.update((storedRequests) => {
    const activeRequests = filterUnexpired(storedRequests);
    if (activeRequests.some((request) => request.binding === binding)) return storedRequests;
    if (
      activeRequests.filter((request) => request.owner.session === owner.session).length >=
      MAX_GRANT_REQUESTS_PER_SESSION
    )
      throw new OsError(
        'limit',
        `${MAX_GRANT_REQUESTS_PER_SESSION} of this page’s requests already wait in the extension.`,
      );
    if (activeRequests.length >= MAX_GRANT_REQUESTS)
      throw new OsError('limit', `${MAX_GRANT_REQUESTS} requests already wait in the extension.`);
    const boundFields = {
      binding,
      owner,
      tab,
      frames: listFrames(mutation),
      epoch: mutation.page.epoch,
      method: mutation.action.kind,
    };
    return [
      ...activeRequests,
      {
        ...boundFields,
        summary,
        inventory,
        changes: maskedChanges,
        argumentsHash,
        argumentBytes: bytes.length,
        standing: 'pending',
        expiresAt: Date.now() + APPROVAL_TIMEOUT_MS,
      },
    ];
  });
}

export async function decideGrantRequest(binding: string, approved: boolean): Promise<void> {
  const decision = {
    standing: approved ? 'approved' : 'denied',
    expiresAt: Date.now() + GRANT_TTL_MS,
  } as const;
  await requests.update((storedRequests) =>
    filterUnexpired(storedRequests).map((request) =>
      request.binding === binding && request.standing === 'pending' ? { ...request, ...decision } : request,
    ),
  );
}

/**
 * Returns the grant, if any, after deleting it from storage, so that it cannot be used twice even after a
 * crash.
 */
export async function consumeGrant(binding: string): Promise<GrantRequest | undefined> {
  let grant: GrantRequest | undefined;
  await requests.update((storedRequests) => {
    grant = filterUnexpired(storedRequests).find(
      (request) => request.binding === binding && request.standing === 'approved',
    );
    return grant ? storedRequests.filter((request) => request !== grant) : storedRequests;
  });
  return grant;
}

export async function dropGrantRequests(isDropped: (request: GrantRequest) => boolean): Promise<void> {
  await requests.update((storedRequests) =>
    storedRequests.some(isDropped) ? storedRequests.filter((request) => !isDropped(request)) : storedRequests,
  );
}
