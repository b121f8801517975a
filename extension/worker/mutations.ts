// Every tab mutation goes through this module, and each requires a grant.
import { pluralize } from '../../lib/text/text.ts';
import { OsError, sha256 } from '../../microkernel/index.ts';
import { getRawAction } from '../../plugins/browser-bridge/actions/index.ts';
import type {
  TabAction,
  ActionDescription,
  TabMutationRequest,
  GrantStatus,
  TabMetadata,
} from '../../plugins/browser-bridge/contract.ts';
import type { TabPageIdentity } from '../../plugins/live-patch/contract.ts';
import { TARGETS_CHANGED_MESSAGE, type SessionOwner } from '../page/messages.ts';
import type { PageCompileResult } from '../page/patches.ts';
import {
  addGrantRequest,
  computeBinding,
  consumeGrant,
  dropGrantRequests,
  getGrantStatus,
} from './grants.ts';
import { callPage } from './page-calls.ts';
import { requireDeveloperMode, runRawAction } from './raw.ts';
import { requireSharedTab } from './tabs.ts';

export const computeProofHash = (salt: string, { targets }: PageCompileResult): Promise<string> =>
  sha256(salt + targets);

export async function describeTabAction(
  tab: TabMetadata,
  action: TabAction,
  owner: SessionOwner,
  expectedPage?: TabPageIdentity,
): Promise<ActionDescription> {
  if (!('code' in action)) {
    const { value, page } = await callPage(tab, ['describe', action, owner], expectedPage);
    return { ...value, page };
  }
  await requireDeveloperMode(action.kind);
  const { page } = await callPage(tab, ['identify'], expectedPage);
  const { summary, warning } = getRawAction(action.kind).describe(pluralize(action.code.length, 'character'));
  return { page, summary, inventory: [warning], changes: [] };
}

export async function requestGrant(
  mutation: TabMutationRequest,
  isFirstRequest: boolean,
  owner: SessionOwner,
): Promise<GrantStatus> {
  const { tabId, page, action } = mutation;
  const tab = await requireSharedTab(tabId);
  const binding = await computeBinding(mutation, owner, tab);
  try {
    if (isFirstRequest && action.kind === 'preview') await verifyTargetProof(tab, action, page);
    if (isFirstRequest)
      await addGrantRequest(mutation, owner, tab, await describeTabAction(tab, action, owner, page));
    // An approved grant is checked against its page when it is consumed, so it needs no check here.
    else if ((await getGrantStatus(binding)) !== 'approved') await callPage(tab, ['identify'], page);
  } catch (error) {
    await withdrawRequest(mutation, owner);
    throw error;
  }
  const status = await getGrantStatus(binding);
  if (status === 'denied') await withdrawRequest(mutation, owner);
  return status;
}

export async function withdrawRequest(mutation: TabMutationRequest, owner: SessionOwner): Promise<void> {
  const binding = await computeBinding(mutation, owner, await requireSharedTab(mutation.tabId));
  await dropGrantRequests((grantRequest) => grantRequest.binding === binding);
}

export async function performMutation(mutation: TabMutationRequest, owner: SessionOwner): Promise<unknown> {
  const { tabId, page, action } = mutation;
  const tab = await requireSharedTab(tabId);
  const grant = await consumeGrant(await computeBinding(mutation, owner, tab));
  if (!grant)
    throw new OsError(
      'denied',
      'The extension holds no grant for this action. It was not approved, was already used, or has run out.',
    );
  if ('code' in action) return runRawAction(tab, action, page);
  const targets = action.kind === 'preview' ? await verifyTargetProof(tab, action, page) : null;
  return (await callPage(tab, ['perform', action, owner, grant.inventory, targets], page)).value;
}

/**
 * Recomputes the proof and returns the targets. The page compares them again, in the same task as its first
 * DOM change.
 */
async function verifyTargetProof(
  tab: TabMetadata,
  { operations, salt, proof }: Extract<TabAction, { kind: 'preview' }>,
  page: TabPageIdentity,
): Promise<string> {
  const staleError = new OsError('stale', TARGETS_CHANGED_MESSAGE);
  const { value } = await callPage(tab, ['compile', operations, true], page).catch((error: unknown) =>
    Promise.reject(error instanceof OsError && error.code === 'not-found' ? staleError : error),
  );
  const isSamePage = proof.page.documentId === page.documentId && proof.page.epoch === page.epoch;
  if (!isSamePage || (await computeProofHash(salt, value)) !== proof.hash) throw staleError;
  return value.targets;
}
