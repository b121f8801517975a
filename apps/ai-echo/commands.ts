import { OsError, unwrap, type Client } from '../../microkernel/index.ts';
import {
  OPERATION_NAMES,
  applyPatch,
  events,
  history,
  inspect,
  parsePatchDocument,
  rollback,
  surfaces,
  type PatchViewer,
} from '../../plugins/live-patch/contract.ts';

export interface CommandContext {
  /** The operator's client, with each call recorded in the transcript. */
  readonly operator: Client;
  readonly viewer: PatchViewer;
  readonly signal: AbortSignal;
  /** Throws if the conversation is private and the operator declines to publish the patch. */
  readonly confirmPatch: () => Promise<void>;
}

export interface SlashCommand {
  readonly name: string;
  readonly usage: string;
  readonly summary: string;
  /** Returns Markdown. */
  readonly run: (argument: string, context: CommandContext) => Promise<string>;
}

/** Uses an indented Markdown code block, because `text` could close a fenced one early. */
const toCodeBlock = (text: string): string => text.replaceAll(/^/gm, '    ');
const formatList = (lines: readonly string[], emptyMessage: string): string =>
  lines.length > 0 ? toCodeBlock(lines.join('\n')) : emptyMessage;

export async function applyPatchDocument(
  document: unknown,
  { operator, signal, confirmPatch }: CommandContext,
): Promise<string> {
  await confirmPatch();
  const result = await applyPatch(operator, document, { signal });
  if (!result.ok && result.error.code === 'denied') return 'Undone. Nothing was kept.';
  unwrap(result);
  return 'Kept. `/undo` takes back whichever patch is the latest, and Patch History any other.';
}

export const COMMANDS: readonly SlashCommand[] = [
  {
    name: 'surfaces',
    usage: '/surfaces',
    summary: 'List what can be changed',
    run: async (_, { operator }) => {
      const surfaceList = unwrap(await operator.call(surfaces, {})).surfaces;
      return formatList(
        surfaceList.map(
          ({ surfaceId, regions }) => `${surfaceId}\n  regions: ${regions.join(', ') || 'none'}`,
        ),
        'No surface is running.',
      );
    },
  },
  {
    name: 'inspect',
    usage: '/inspect <surface> [words]',
    summary: 'Outline a surface, or find words in it',
    run: async (argument, { operator, viewer }) => {
      const [surfaceName = '', ...searchTerms] = argument.split(/\s+/);
      const mountedSurfaces = viewer.surfaces().filter(({ mounted }) => mounted);
      const surface = mountedSurfaces.find(({ surfaceId }) =>
        [surfaceId, surfaceId.replace(/^.*[:.]/, '')].includes(surfaceName.toLowerCase()),
      );
      if (!surface)
        throw new OsError(
          'not-found',
          `Name a surface: ${mountedSurfaces.map(({ surfaceId }) => surfaceId).join(', ')}.`,
        );
      const { outline, cursor } = unwrap(
        await operator.call(inspect, {
          surfaceId: surface.surfaceId,
          find: searchTerms.join(' ') || undefined,
        }),
      );
      return toCodeBlock(outline) + (cursor ? '\n\nThere is more. Add words to find a part of it.' : '');
    },
  },
  {
    name: 'patch',
    usage: '/patch <JSON>',
    summary: 'Preview a patch document',
    run: async (argument, context) => {
      if (argument === '') throw new OsError('invalid-input', 'Paste a patch document after /patch.');
      return applyPatchDocument(parsePatchDocument(argument), context);
    },
  },
  {
    name: 'history',
    usage: '/history',
    summary: 'List patches and their health',
    run: async (_, { operator }) => {
      const { patches } = unwrap(await operator.call(history, {}));
      return formatList(
        patches.map(({ patchId, title, status, health }) => `${patchId}  ${health ?? status}  ${title}`),
        'No patches yet.',
      );
    },
  },
  {
    name: 'undo',
    usage: '/undo [patch id]',
    summary: 'Undo the latest patch, or the one named',
    run: async (argument, { operator, viewer }) => {
      const committedPatches = viewer
        .surfaces()
        .flatMap(({ patches }) => patches.filter(({ status }) => status === 'committed'));
      const [latestPatch] = committedPatches.toSorted(
        (first, second) => (second.receipts[0]?.at ?? 0) - (first.receipts[0]?.at ?? 0),
      );
      const patchId = argument || latestPatch?.patchId;
      if (!patchId) return 'There is nothing to undo.';
      unwrap(await operator.call(rollback, { patchId }));
      return `Undone, with a receipt:\n\n${toCodeBlock(committedPatches.find((patch) => patch.patchId === patchId)?.title ?? patchId)}`;
    },
  },
  {
    name: 'events',
    usage: '/events',
    summary: 'List uses of generated controls',
    run: async (_, { operator }) => {
      const controlEvents = unwrap(await operator.call(events, {})).events;
      return formatList(
        controlEvents.map(({ type, name, fields }) => `${type} ${name} ${JSON.stringify(fields)}`),
        'No generated control has been used.',
      );
    },
  },
  {
    name: 'help',
    usage: '/help',
    summary: 'List these commands',
    run: async () => COMMANDS.map(({ usage, summary }) => `- \`${usage}\`: ${summary}`).join('\n'),
  },
];

export const PATCH_DOCUMENT_LABEL = 'Apply a patch document';

const PATCH_FIELD_PATTERN = new RegExp(
  `["“”](?:surfaceId["“”]\\s*:|op["“”]\\s*:\\s*["“”](?:${OPERATION_NAMES.join('|')})["“”])`,
);

/** Returns the command for `message`, if it is a slash command or a pasted patch document. */
export function parseCommand(
  message: string,
  hasModel: boolean,
): { label: string; run: (context: CommandContext) => Promise<string> } | undefined {
  // With a model, text around a patch may be a question about it, and so may other JSON with an "op", such as a JSON Patch.
  const isDocument = hasModel
    ? /^(?:```\w*\s*)?[[{][^]*[\]}`]$/.test(message) && PATCH_FIELD_PATTERN.test(message)
    : /^[^/]/.test(message) && /["“”]op(?:erations)?["“”]\s*:/.test(message);
  const [, name, argument = ''] = isDocument
    ? ['', 'patch', message]
    : (/^\/([a-z]*)(?:\s+([^]*))?$/i.exec(message) ?? []);
  if (name === undefined) return undefined;
  const command = COMMANDS.find((candidate) => candidate.name === name.toLowerCase());
  // Treat text such as "/tmp is full" as a message to the model.
  if (!command && hasModel && argument !== '') return undefined;
  if (!command) throw new OsError('not-found', `There is no command /${name}. Type /help to list them.`);
  return {
    label: command.name === 'patch' ? PATCH_DOCUMENT_LABEL : message,
    run: (context) => command.run(argument, context),
  };
}
