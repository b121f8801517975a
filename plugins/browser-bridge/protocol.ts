// The RPC protocol from an OS page to the extension. No method lists, approves or creates a grant.
import * as z from 'zod';
import { Sha256, type ChangeDescription, type Result } from '../../microkernel/index.ts';
import {
  MAX_OPERATIONS,
  PatchOperation,
  Selector,
  TabPageIdentity,
  TargetProof,
  type SharedTab,
  type TabDriver,
} from '../live-patch/contract.ts';
import { ELEMENT_ACTIONS, RAW_ACTIONS } from './actions/index.ts';
import { MAX_RAW_CHARACTERS, MAX_WAIT_MS } from './limits.ts';

/** Derived from the public key in the extension's manifest. */
export const EXTENSION_ID = 'opmgicikpnheflgjpombhmimichdmjpg';
export const BRIDGE_PORT = 'webgpu-os-bridge';

/** Both sides must have exactly these capabilities. There is no downgrade. */
export const BRIDGE_HANDSHAKE =
  'webgpu-os-bridge-v1 target-proof-v1 document-bound-grants-v1 visible-effect-v1';
export const VERSION_MISMATCH_MESSAGE =
  'The browser extension and this page are of different releases. Update the extension, then reload both.';

const Operations = z.array(PatchOperation).min(1).max(MAX_OPERATIONS);
const PatchFields = { patchId: z.string().max(100), patchHash: Sha256 };
const Salt = z.string().max(64);
const RawCode = z.string().min(1).max(MAX_RAW_CHARACTERS);

/** Each of these changes a tab, and needs a grant. */
export const TabAction = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('preview'),
    ...PatchFields,
    operations: Operations,
    salt: Salt,
    proof: TargetProof,
  }),
  z.strictObject({ kind: z.enum(['commit', 'rollback']), ...PatchFields }),
  ...ELEMENT_ACTIONS.map(({ schema }) => schema),
  z.strictObject({ kind: z.enum(RAW_ACTIONS.map(({ kind }) => kind)), code: RawCode }),
]);
export type TabAction = z.infer<typeof TabAction>;

const TabArguments = z.strictObject({ tabId: z.int().nonnegative() });
/** `nonce` prevents two otherwise identical calls from sharing a grant. */
export const TabMutationRequest = TabArguments.extend({
  page: TabPageIdentity,
  action: TabAction,
  nonce: z.string().max(64),
});
export type TabMutationRequest = z.infer<typeof TabMutationRequest>;

const LocatorFields = { ref: z.int().optional(), selector: Selector.optional() };

export const BRIDGE_METHOD_SCHEMAS = {
  state: z.strictObject({}),
  tab: TabArguments,
  inspect: TabArguments.extend({
    query: z.strictObject({
      ...LocatorFields,
      region: z.string().max(100).optional(),
      find: z.string().max(200).optional(),
      cursor: z.string().max(32).optional(),
    }),
  }),
  extract: TabArguments.extend(LocatorFields),
  check: TabArguments.extend({
    ...LocatorFields,
    text: z.string().max(200).optional(),
    absent: z.boolean(),
    withinMs: z.number().min(0).max(MAX_WAIT_MS),
  }),
  compile: TabArguments.extend({ operations: Operations, maySelect: z.boolean(), salt: Salt }),
  describe: TabArguments.extend({ action: TabAction }),
  // These three apply only to a preview that was granted to the same page.
  verify: TabArguments.extend({ patchId: PatchFields.patchId }),
  confirm: TabArguments.extend({ patchId: PatchFields.patchId }),
  discard: TabArguments.extend({ patchId: PatchFields.patchId }),
  /** Creates the approval request if `first`, and returns its status. */
  request: z.strictObject({ mutation: TabMutationRequest, first: z.boolean() }),
  withdraw: z.strictObject({ mutation: TabMutationRequest }),
  perform: z.strictObject({ mutation: TabMutationRequest }),
};
export type BridgeMethod = keyof typeof BRIDGE_METHOD_SCHEMAS;
export type BridgeMethodArguments<Name extends BridgeMethod> = z.input<(typeof BRIDGE_METHOD_SCHEMAS)[Name]>;

export type GrantStatus = 'pending' | 'approved' | 'denied' | 'expired';

export interface BridgeMethodResults {
  state: BridgeState;
  tab: TabMetadata;
  inspect: Awaited<ReturnType<TabDriver['inspect']>>;
  extract: ExtractResult;
  check: ConditionCheckResult;
  compile: Awaited<ReturnType<TabDriver['compile']>>;
  describe: DescribedAction;
  verify: string[];
  confirm: void;
  discard: void;
  request: GrantStatus;
  withdraw: void;
  /** Depends on the action's `kind`. */
  perform: unknown;
}

export interface BridgeRequest {
  readonly id: number;
  readonly handshake: string;
  readonly method: BridgeMethod;
  readonly args: unknown;
}

export type BridgeResponse = Pick<BridgeRequest, 'id' | 'handshake'> &
  Result<unknown> & { readonly unpaired?: true };

/**
 * Carries no data. It signals that this page's requests, or any state, may have changed and should be queried
 * again.
 */
export interface ChangeNotification {
  readonly about: 'requests' | 'all';
}

export const ExtractResult = z.strictObject({
  items: z.array(
    z.strictObject({
      text: z.string().optional(),
      rows: z.array(z.array(z.string())).optional(),
      links: z.array(z.strictObject({ text: z.string(), href: z.string() })).optional(),
    }),
  ),
  truncated: z.literal(true).optional(),
});
export type ExtractResult = z.infer<typeof ExtractResult>;

export const ConditionCheckResult = z.strictObject({ holds: z.boolean(), outline: z.string().optional() });
export type ConditionCheckResult = z.infer<typeof ConditionCheckResult>;

/** Computed by the extension, from the page. */
export interface ActionDescription {
  readonly page: TabPageIdentity;
  readonly summary: string;
  /** The action's targets, without any of the new text, style or code. */
  readonly inventory: readonly string[];
  /** The text that it types, or a patch's effect in plain terms. Never style or code. */
  readonly changes: readonly ChangeDescription[];
}

/**
 * The result of `describe`. The other fields can contain data that a snapshot withholds, so they stay in the
 * extension.
 */
export interface DescribedAction extends Pick<ActionDescription, 'page' | 'summary'> {
  readonly tab: TabMetadata;
}

export interface TabMetadata {
  readonly tabId: number;
  readonly title: string;
  readonly origin: string;
  /** Without its query or fragment, which can contain tokens. */
  readonly url: string;
}

export interface BridgeState {
  readonly developer: boolean;
  readonly tabs: readonly (TabMetadata & Pick<SharedTab, 'shows'>)[];
}
