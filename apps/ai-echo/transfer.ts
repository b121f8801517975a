import { hasNewerVersion } from '../../lib/json/stored-json.ts';
import { truncate, collapseWhitespace } from '../../lib/text/text.ts';
import { parseUserJson, readUnicodeFile } from '../../lib/json/user-json.ts';
import {
  describeIssues,
  getHigherDataClass,
  isLocalOnly,
  type Environment,
} from '../../microkernel/index.ts';
import { getCreatedReference } from './artifact-references.ts';
import { deriveTitle } from './branching.ts';
import { MAX_IMPORT_BYTES, MAX_CUSTOM_TITLE_CHARACTERS } from './limits.ts';
import { migrateConversation } from './migration.ts';
import { Conversation, type ToolCall, type Turn } from './records.ts';
import { toStoredForm } from './stored-form.ts';
import { getToolTitle } from './tool-titles.ts';
import { IMPORT_SOURCE } from './untrusted.ts';

export function exportAsJson(conversation: Conversation): string {
  return `${JSON.stringify({ ...toStoredForm(conversation), endpointId: undefined, destinationVersion: undefined }, null, 2)}\n`;
}

/** A human-readable export. It cannot be imported. */
export function exportAsMarkdown({ title, turns }: Conversation): string {
  const formatCall = (call: ToolCall): string => {
    const reference = getCreatedReference(call);
    const outcome = !call.result ? 'interrupted' : call.result.ok ? 'done' : call.result.error.code;
    return `- ${getToolTitle(call.tool)}: ${reference ? `${reference.artifactId}, revision ${reference.revision}` : outcome}`;
  };
  const formatTurn = (turn: Turn): string[] => {
    if (turn.type === 'user')
      return ['## You', turn.text, ...(turn.attachments ?? []).map(({ name }) => `Attached: ${name}`)];
    if (turn.type === 'intent') return ['## You', `Pressed “${turn.label}” in an artifact.`];
    if (turn.type === 'control') return ['## You', `Used the control “${turn.name}”.`];
    if (turn.type === 'notice') return [`> ${turn.text}`];
    return [
      turn.type === 'model' ? '## AI Echo' : turn.label && `## You\n\n${turn.label}`,
      turn.text,
      turn.calls.map(formatCall).join('\n'),
    ];
  };
  const markdownBlocks = turns
    .filter(({ replaced }) => !replaced)
    .flatMap(formatTurn)
    .filter(Boolean);
  // Remove repeated headings, because one run consists of many turns.
  let lastHeading: string | undefined;
  const mergedBlocks = markdownBlocks.filter(
    (block) => !/^## (?:You|AI Echo)/.test(block) || lastHeading !== (lastHeading = block),
  );
  return `${[`# ${title}`, ...mergedBlocks].join('\n\n')}\n`;
}

/** Anyone can write such a file, so its text is marked untrusted and its recorded approvals are removed. */
export async function readConversation(file: File, { randomHex, now }: Environment): Promise<Conversation> {
  if (file.size > MAX_IMPORT_BYTES)
    throw new Error(`“${file.name}” is larger than the limit of ${MAX_IMPORT_BYTES / 2 ** 20} MiB.`);
  const text = await readUnicodeFile(file);
  const value = parseUserJson(text, `“${file.name}”`);
  if (!Conversation.pick({ format: true }).loose().safeParse(value).success)
    throw new Error(`“${file.name}” is not a conversation that AI Echo exported as JSON.`);
  const parsed = Conversation.safeParse(value);
  if (!parsed.success) {
    const cause = hasNewerVersion(text)
      ? 'comes from a newer release'
      : `is damaged: ${describeIssues(parsed.error)}`;
    throw new Error(`“${file.name}” ${cause}.`);
  }
  const { title, turns, dataClass } = parsed.data;
  return toStoredForm({
    ...migrateConversation(parsed.data),
    // Its calls did not run in this workspace, so they must not raise the class of files here.
    ...(isLocalOnly(dataClass) && { unraisedTurnCount: 0 }),
    id: randomHex(8),
    title:
      truncate(collapseWhitespace(title), MAX_CUSTOM_TITLE_CHARACTERS) ||
      deriveTitle(turns[0] ?? { type: 'user', text: '' }),
    updatedAt: now(),
    dataClass: getHigherDataClass(dataClass, 'operator'),
    untrusted: IMPORT_SOURCE,
    endpointId: undefined,
    destinationVersion: undefined,
    turns: turns.map(removeDecisions),
  });
}

function removeDecisions(turn: Turn): Turn {
  if (turn.type === 'user') return { ...turn, secretDecision: undefined };
  if (!('calls' in turn)) return turn;
  return { ...turn, calls: turn.calls.map(({ decision: _decision, basis: _basis, ...call }) => call) };
}
