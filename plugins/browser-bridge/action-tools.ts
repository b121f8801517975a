import {
  OsError,
  type ChangeDescription,
  type Handler,
  type Plan,
  type PluginContext,
  type Syscall,
} from '../../microkernel/index.ts';
import { taintTabReader, formatTabName, type GatedAction } from '../live-patch/contract.ts';
import { ELEMENT_ACTIONS, getElementAction, RAW_ACTIONS, type ElementAction } from './actions/index.ts';
import { ELEMENT_SYSCALLS, raw, type ElementSyscall } from './actions/syscalls.ts';
import { getBridgeState } from './driver.ts';
import { parseTabId, type GrantClient } from './gates.ts';
import type { ExtensionLink } from './link.ts';
import type { TabAction } from './protocol.ts';
import { findTab } from './read-tools.ts';

const RAW_SCHEMA = {
  type: 'object',
  properties: { surfaceId: { type: 'string' }, code: { type: 'string' } },
  required: ['surfaceId', 'code'],
  additionalProperties: false,
};

type ActionPlan = Plan & Partial<GatedAction<never>>;

export function registerActionTools(context: PluginContext, link: ExtensionLink, gates: GrantClient): void {
  const createHandler = <TSyscall extends Syscall & { input: { _output: { surfaceId: string } } }>(
    toAction: (input: TSyscall['input']['_output']) => TabAction,
  ): Handler<TSyscall, ActionPlan> => {
    return {
      prepare: async (rawInput, call) => {
        const input = rawInput as TSyscall['input']['_output'];
        const [action, tabId] = [toAction(input), parseTabId(input.surfaceId)];
        const sharedTab = await findTab(link, input.surfaceId);
        // The gates deny this plan, before an error below can disclose anything about the page.
        if (!call.canAccessTarget(input.surfaceId, undefined, sharedTab.origin))
          return { origin: sharedTab.origin };
        taintTabReader(call, sharedTab);
        const { tab, page, summary } = await link.call('describe', {
          tabId,
          action,
        });
        return {
          targets: [input.surfaceId],
          summary: `${summary}, in ${formatTabName(tab)}`,
          changes: describeActionContent(action),
          destination: 'remote',
          origin: tab.origin,
          payload: { origin: tab.origin, page, action },
          ...gates.createGatedAction<never>(input.surfaceId, page, action),
        };
      },
      run: (_input, _call, { perform }) =>
        perform?.() ?? Promise.reject(new OsError('failed', 'The action was not prepared.')),
    };
  };

  for (const { kind, defaults } of ELEMENT_ACTIONS)
    context.handle<ElementSyscall, ActionPlan>(
      ELEMENT_SYSCALLS[kind],
      createHandler<ElementSyscall>(({ surfaceId: _surfaceId, ...input }) => {
        const definedEntries = Object.entries(input).filter(([, value]) => value !== undefined);
        // The syscall's input and the action's schema are built from the same fields.
        return { kind, ...defaults, ...Object.fromEntries(definedEntries) } as ElementAction;
      }),
    );

  let removers: (() => void)[] = [];
  const syncRawTools = async (): Promise<void> => {
    const isEnabled = (await getBridgeState(link))?.developer === true && !context.signal.aborted;
    if (isEnabled === removers.length > 0) return;
    for (const remove of removers) remove();
    removers = (isEnabled ? RAW_ACTIONS : []).map(({ kind, summary }) =>
      context.addMember(
        raw,
        {
          name: `${raw.name}.${kind}`,
          wireName: `${raw.wireName}_${kind}`,
          summary,
          inputSchema: RAW_SCHEMA,
          targets: () => [],
        },
        createHandler<typeof raw>(({ code }) => ({ kind, code })),
      ),
    );
  };
  context.onStop(link.stateListeners.subscribe(() => void syncRawTools().catch(context.environment.report)));
}

/** The complete, unmasked text or code. The popup masks likely secrets, and shows no code. */
function describeActionContent(action: TabAction): ChangeDescription[] {
  const [label, content] =
    'ref' in action
      ? ['Text', getElementAction(action.kind).getText?.(action)]
      : 'code' in action
        ? ['Code', action.code]
        : [];
  return label && content ? [{ label, before: '', after: content }] : [];
}
