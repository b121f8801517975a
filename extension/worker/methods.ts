import type * as z from 'zod';
import { dispatchRequest, type RpcRequest, type RpcResult } from '../../lib/rpc/methods.ts';
import {
  describeIssues,
  OsError,
  requireWellFormed,
  type CallFailure,
  type Result,
} from '../../microkernel/index.ts';
import {
  BRIDGE_METHOD_SCHEMAS,
  type BridgeState,
  type BridgeMethod,
  type BridgeMethodResults,
} from '../../plugins/browser-bridge/contract.ts';
import type { TargetProof } from '../../plugins/live-patch/contract.ts';
import type { SessionOwner } from '../page/messages.ts';
import type { PageMethods } from '../page/runtime.ts';
import {
  describeTabAction,
  performMutation,
  computeProofHash,
  requestGrant,
  withdrawRequest,
} from './mutations.ts';
import { callPage, getPageState } from './page-calls.ts';
import { extensionSettings } from './pairing.ts';
import { requireSharedTab, listSharedTabs } from './tabs.ts';
import { waitForCondition } from './wait-for-condition.ts';

const queryTab = async <Name extends keyof PageMethods>(
  tabId: number,
  ...request: RpcRequest<PageMethods, Name>
): Promise<RpcResult<PageMethods, Name>> => (await callPage(await requireSharedTab(tabId), request)).value;

const METHOD_TABLE: {
  [Name in BridgeMethod]: (
    args: z.output<(typeof BRIDGE_METHOD_SCHEMAS)[Name]>,
    owner: SessionOwner,
  ) => Promise<BridgeMethodResults[Name]>;
} = {
  state: (_, { origin }) => getBridgeState(origin),
  tab: ({ tabId }) => requireSharedTab(tabId),
  inspect: ({ tabId, query }) => queryTab(tabId, 'inspect', query),
  extract: ({ tabId, ...locator }) => queryTab(tabId, 'extract', locator),
  check: waitForCondition,
  compile: async ({ tabId, salt, operations, maySelect }) => {
    const { value, page } = await callPage(await requireSharedTab(tabId), ['compile', operations, maySelect]);
    const proof: TargetProof = {
      format: 'webgpu-os-browser-live-target-precondition-v1',
      page,
      hash: await computeProofHash(salt, value),
    };
    return { ...value.compiled, proof };
  },
  describe: async ({ tabId, action }, owner) => {
    const tab = await requireSharedTab(tabId);
    const { page, summary } = await describeTabAction(tab, action, owner);
    return { tab, page, summary };
  },
  verify: ({ tabId, patchId }, owner) => queryTab(tabId, 'verify', patchId, owner),
  confirm: ({ tabId, patchId }, owner) => queryTab(tabId, 'confirm', patchId, owner),
  discard: ({ tabId, patchId }, owner) => queryTab(tabId, 'discard', patchId, owner),
  request: ({ mutation, first }, owner) => requestGrant(mutation, first, owner),
  withdraw: ({ mutation }, owner) => withdrawRequest(mutation, owner),
  perform: ({ mutation }, owner) => performMutation(mutation, owner),
};

export function callMethod(method: unknown, args: unknown, owner: SessionOwner): Promise<Result<unknown>> {
  return dispatchRequest(METHOD_TABLE, [method], {
    parseArguments: (name) => {
      const parsed = BRIDGE_METHOD_SCHEMAS[name].safeParse(args);
      if (!parsed.success) throw new OsError('invalid-input', describeIssues(parsed.error));
      requireWellFormed(parsed.data);
      return [parsed.data, owner];
    },
    toFailure: (error): CallFailure => {
      if (error instanceof OsError) return { code: error.code, message: error.message };
      console.error(error);
      return { code: method === 'perform' ? 'outcome-unknown' : 'failed', message: 'The extension failed.' };
    },
  });
}

/** Includes only the patches that belong to `origin`, so one OS page never sees another origin's. */
async function getBridgeState(origin: string): Promise<BridgeState> {
  const tabs = (await listSharedTabs()).map(async (tab) => {
    const { suspension: _suspension, ...metadata } = tab;
    const state = await getPageState(tab);
    const patches = state?.patches
      .filter((patch) => patch.origin === origin)
      .map(({ patchId, patchHash, health, reason }) => ({ patchId, patchHash, health, reason }));
    return { ...metadata, shows: state && { ...state, patches: patches ?? [] } };
  });
  return { developer: (await extensionSettings.read()).developer, tabs: await Promise.all(tabs) };
}
