import {
  DATA_CLASSES,
  defineManifest,
  defineToken,
  Supervision,
  type ApprovalRequest,
  type Principal,
} from '../../microkernel/index.ts';

export type { ApprovalRequest };

/**
 * `{ allowForMs }` approves the call and, if the tool supports allowances, allows the same tool on the same
 * targets for that duration.
 */
export type ApprovalResponse = boolean | { readonly allowForMs: number };

/** `signal` aborts when the request is withdrawn. */
export type DecideCallback = (request: ApprovalRequest, signal: AbortSignal) => Promise<ApprovalResponse>;

export interface Allowance {
  readonly principal: Principal;
  readonly tool: string;
  readonly targets: readonly string[];
  readonly expiresAt: number;
  readonly revoke: () => void;
}

/** For the operator's UI. */
export const StandingAllowances = defineToken<{
  readonly list: () => Allowance[];
  readonly subscribe: (listener: () => void) => () => void;
}>('approval.allowances');

export const manifest = defineManifest({
  id: 'approval',
  title: 'Approval',
  domains: ['application'],
  dataClasses: DATA_CLASSES,
  provides: { services: [StandingAllowances] },
  uses: { services: [Supervision] },
});
