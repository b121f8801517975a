import type { Call, Handler, Plan } from '../../../microkernel/index.ts';
import type { events, inspect, surfaces } from '../contract.ts';
import { getSurface } from '../surfaces/get-surface.ts';
import type { Surface } from '../surfaces/surface.ts';
import { findPatch, taintPatchReader } from '../untrusted-text.ts';
import { recordInspection, type LivePatchContext } from '../workspace.ts';

export function createScopeFilter(
  call: Call,
  surfaceFilter: string | undefined,
): (item: { surfaceId: string; origin?: string | undefined }) => boolean {
  return ({ surfaceId, origin }) =>
    call.canAccessTarget(surfaceId, undefined, origin) &&
    (surfaceFilter === undefined || surfaceFilter === surfaceId);
}

export function createSurfacesHandler({
  mounts,
  tabs,
  availability,
}: LivePatchContext): Handler<typeof surfaces> {
  return {
    run: async (_, call) => {
      const sharedTabs = ((await tabs.refresh()) ?? []).filter(createScopeFilter(call, undefined));
      const summaries = [
        ...mounts
          .list()
          .filter(createScopeFilter(call, undefined))
          .map(({ surfaceId, title, engine }) => ({ surfaceId, title, regions: engine.listRegions() })),
        // A page controls its title (prompt injection), and listing surfaces must not mark an agent as
        // untrusted.
        ...sharedTabs.map(({ surfaceId, title, origin }) => ({
          surfaceId,
          title: call.principal.kind === 'agent' ? new URL(origin).host : title,
          regions: [],
        })),
      ];
      return {
        surfaces: summaries.map((surface) => ({
          ...surface,
          ...(availability.getErrors(surface.surfaceId).length > 0 && { quarantined: true as const }),
        })),
      };
    },
  };
}

interface InspectPlan extends Plan {
  readonly surface: Surface;
}

export function createInspectHandler(workspace: LivePatchContext): Handler<typeof inspect, InspectPlan> {
  return {
    prepare: async ({ surfaceId, ...query }, call) => {
      const surface = getSurface(workspace, surfaceId);
      const { title, origin } = await surface.planInspection(call);
      return {
        surface,
        summary: `Read what is on screen in ${title}`,
        changes: [
          {
            label:
              'It will see text and layout. It will not see what is in fields, or locked and private sections.',
            before: '',
            after: '',
          },
        ],
        origin,
        payload: { surfaceId, ...query, origin },
      };
    },
    run: async ({ surfaceId, ...query }, call, { surface }) => {
      const outline = await surface.inspect(query, call);
      recordInspection(workspace, call.principal, surfaceId);
      return outline;
    },
  };
}

export function createEventsHandler(workspace: LivePatchContext): Handler<typeof events> {
  return {
    run: ({ surfaceId, after = 0 }, call) => {
      const scopedEvents = workspace.events.listAfter(after).filter(createScopeFilter(call, surfaceId));
      // The patch defines each event's name and payload, so they are as untrusted as the patch.
      for (const { patchId } of scopedEvents) taintPatchReader(call, findPatch(workspace, patchId));
      return { events: scopedEvents };
    },
  };
}
