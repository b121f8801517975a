import { installEventIsolation } from '../../lib/ui/event-isolation.ts';
import { definePlugin, Supervision, rejectUnknownOptions, type Plugin } from '../../microkernel/index.ts';
import { AllowanceRegistry } from './allowances.ts';
import { showApprovalCard } from './card.ts';
import { manifest, StandingAllowances, type DecideCallback } from './contract.ts';
import { ApprovalRequestQueue } from './queue.ts';

export * from './contract.ts';

export interface ApprovalOptions {
  /** Replaces the built-in card. */
  readonly decide?: DecideCallback;
}

export function approval({ decide, ...unknownOptions }: ApprovalOptions = {}): Plugin {
  rejectUnknownOptions('approval', unknownOptions);
  const plugin = definePlugin(manifest, (context) => {
    if (!decide) installEventIsolation();
    const allowances = new AllowanceRegistry(context.environment);
    // The contract of `decide` is one call per request, so groups are not merged for it.
    const queue = decide
      ? new ApprovalRequestQueue((request, signal) => decide(request, signal), allowances, {
          mergesGroups: false,
        })
      : new ApprovalRequestQueue(showApprovalCard, allowances, { mergesGroups: true });
    context.onStop(context.resolve(Supervision).installApprover(queue.approve));
    context.provide(StandingAllowances, () => ({
      list: () => allowances.list(),
      subscribe: allowances.subscribe,
    }));
  });
  return { ...plugin, configured: decide && ['leaves approval to the integrator’s own function'] };
}
