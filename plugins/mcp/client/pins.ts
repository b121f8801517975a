import { truncate } from '../../../lib/text/text.ts';
import { describeIssues, hashJson, OsError, sha256 } from '../../../microkernel/index.ts';
import { outsideTool, type ServerReview } from './contract.ts';
import { MAX_OMISSION_MESSAGE_CHARACTERS, MAX_TOOLS_PER_SERVER, MAX_WIRE_NAME_CHARACTERS } from './limits.ts';
import { ToolDefinition, type ToolPin } from './records.ts';

/** The tools that a server currently lists. */
export interface ToolListing {
  readonly tools: ReadonlyMap<string, Pick<ToolPin, 'definition' | 'hash'>>;
  readonly unusable: ServerReview['unusable'];
}

/** An invalid tool is reported in `unusable`, and does not block the others. */
export async function parseToolListing(
  offeredTools: readonly { readonly name: string }[],
): Promise<ToolListing> {
  if (offeredTools.length > MAX_TOOLS_PER_SERVER)
    throw new OsError('limit', `The server lists more than ${MAX_TOOLS_PER_SERVER} tools.`);
  const tools = new Map<string, Pick<ToolPin, 'definition' | 'hash'>>();
  const unusable: ToolListing['unusable'] = [];
  for (const [name, [tool, ...duplicates]] of Map.groupBy(offeredTools, (offeredTool) => offeredTool.name)) {
    const { data: definition, error } = ToolDefinition.safeParse(tool);
    if (definition && duplicates.length === 0)
      tools.set(name, { definition, hash: await hashJson(definition) });
    else
      unusable.push({
        name: truncate(name, MAX_OMISSION_MESSAGE_CHARACTERS),
        reason: error ? describeIssues(error) : 'several tools have this name',
      });
  }
  return { tools, unusable };
}

export function detectDrift({ definition, hash }: ToolPin, { tools }: ToolListing): ToolPin['drift'] {
  const currentTool = tools.get(definition.name);
  if (!currentTool) return 'vanished';
  return currentTool.hash === hash ? undefined : 'changed';
}

export function createServerReview(listing: ToolListing, pins: readonly ToolPin[]): ServerReview {
  const pinsByName = new Map(pins.map((pin) => [pin.definition.name, pin]));
  return {
    tools: Array.from(listing.tools.values(), ({ definition, hash }) => {
      const pin = pinsByName.get(definition.name);
      if (!pin) return { definition, status: 'new', enabled: false };
      if (pin.hash !== hash) return { definition, status: 'changed', before: pin.definition, enabled: false };
      return { definition, status: pin.drift ? 'changed' : 'same', enabled: pin.enabled && !pin.drift };
    }),
    vanished: [...pinsByName.keys()].filter((name) => !listing.tools.has(name)),
    unusable: listing.unusable,
  };
}

export function getToolNames(serverName: string, slug: string): { name: string; wireName: string } {
  const segments = [outsideTool.name, serverName, slug];
  return { name: segments.join('.'), wireName: segments.join('_') };
}

export async function createPins(
  serverName: string,
  tools: readonly Pick<ToolPin, 'definition' | 'enabled'>[],
): Promise<ToolPin[]> {
  const pins = await Promise.all(
    tools.map(async ({ definition, enabled }) => ({
      slug: await computeSlug(serverName, definition.name),
      definition,
      hash: await hashJson(definition),
      enabled,
    })),
  );
  const slugs = pins.filter(({ enabled }) => enabled).map(({ slug }) => slug);
  const duplicateSlug = slugs.find((slug, index) => slugs.indexOf(slug) !== index);
  if (duplicateSlug)
    throw new OsError('invalid-input', `Two tools would be named "${duplicateSlug}". Enable only one.`);
  return pins;
}

/**
 * The slug depends on no other tool, so a policy rule that names it can never match a different tool later.
 */
async function computeSlug(serverName: string, toolName: string): Promise<string> {
  const maxLength = MAX_WIRE_NAME_CHARACTERS - getToolNames(serverName, '').wireName.length;
  const sanitizedName = toolName.replaceAll(/[^\w-]/g, '_');
  if (sanitizedName === toolName && toolName.length <= maxLength) return toolName;
  const hashSuffix = `-${(await sha256(toolName)).slice(0, 8)}`;
  return sanitizedName.slice(0, maxLength - hashSuffix.length) + hashSuffix;
}
