import { redactLikelySecrets } from '../../lib/secrets/prefilter.ts';
import { isLocalOnly, unwrap } from '../../microkernel/index.ts';
import type { ArtifactIntent } from '../../plugins/artifacts/contract.ts';
import { events, stage, type ControlEvent } from '../../plugins/live-patch/contract.ts';
import type { Endpoint } from '../../plugins/models/contract.ts';
import { findLastDialogueTurn, raiseDataClass, deriveTitle, markTurnsReplaced } from './branching.ts';
import type { ChatSession } from './chat.ts';
import { parseCommand, type CommandContext } from './commands.ts';
import { CancelledError } from './confirmation.ts';
import type { ConversationController } from './echo.ts';
import { matchesPin, pinEndpoint, requireLocalIfPrivate } from './endpoint-pin.ts';
import { describePreviousChanges } from './earlier-changes.ts';
import type { Attachment, Conversation, Turn, UserTurn } from './records.ts';
import { reviewTypedSecrets } from './typed-secrets.ts';

// Each exported function starts a run. If one throws, the conversation and the draft are unchanged.

function requireEndpoint(
  echo: ConversationController,
  chat: ChatSession,
  noEndpointMessage = 'No model is set up. Add one in Settings.',
): Endpoint {
  const endpoint = echo.getEndpoint(chat);
  if (endpoint) return endpoint;
  throw new Error(
    echo.endpoints.value.length > 0 ? 'Choose a model for this conversation first.' : noEndpointMessage,
  );
}

interface RunRequest {
  readonly chat: ChatSession;
  /** The endpoint that the operator was shown. */
  readonly endpoint: Endpoint;
  /** The earlier turns that the model will be sent. Defaults to all of them. */
  readonly history?: readonly Turn[];
  /** Added after `prepare` has run. */
  readonly message?: UserTurn;
  readonly prepare: Parameters<ConversationController['runner']['startModelRun']>[2];
}

async function startRun(
  echo: ConversationController,
  { chat, endpoint, history = chat.turns(), prepare, ...request }: RunRequest,
): Promise<boolean> {
  requireLocalIfPrivate(chat.conversation.value, endpoint);
  const { message, applyDecision } = await reviewTypedSecrets(
    echo.confirmation,
    endpoint,
    history,
    request.message,
  );
  // Redact before the title is truncated, because the scan would not recognise a partial secret.
  const title = message && deriveTitle({ ...message, text: await redactLikelySecrets(message.text) });
  try {
    return await echo.runner.startModelRun(chat, endpoint, async (connectAgent) => {
      await echo.loadEndpoints();
      const currentEndpoint = echo.getEndpoint(chat);
      if (!currentEndpoint || !matchesPin(currentEndpoint, pinEndpoint(endpoint)))
        throw new Error(
          'This conversation’s model was changed elsewhere, so nothing was sent. Check it, and try again.',
        );
      await prepare(connectAgent);
      const conversation = chat.conversation.value;
      chat.conversation.value = {
        ...conversation,
        ...pinEndpoint(endpoint),
        title: conversation.title || (title ?? ''),
      };
      chat.setTurns([...conversation.turns.map(applyDecision), ...(message ? [message] : [])]);
    });
  } finally {
    // The endpoint may have been edited or removed during the run.
    void echo.actionState.runInBackground(() => echo.loadEndpoints());
  }
}

/** A second call for the same conversation does nothing until the first has ended. */
export async function sendMessage(echo: ConversationController): Promise<void> {
  const chat = echo.chat.value;
  if (chat.isSending) return;
  chat.isSending = true;
  try {
    await sendDraft(echo, chat);
  } finally {
    chat.isSending = false;
  }
}

async function sendDraft(echo: ConversationController, chat: ChatSession): Promise<void> {
  if (chat.pendingAttach) {
    // Wait for a pending attachment, which belongs to this message. If it is rejected, the message is not
    // sent.
    await chat.pendingAttach;
    if (echo.chat.value !== chat || echo.runner.activeRun.value) return;
  }
  const [draftText, attachments] = [chat.draft.value, chat.attachments.value];
  const text = draftText.trim();
  if (text === '' && attachments.length === 0) return;
  // The operator may have typed more text while the run was starting.
  const clearDraft = (): unknown => (chat.draft.value = chat.draft.value.replace(draftText, ''));
  const command = parseCommand(text, echo.endpoints.value.length > 0);
  if (command) {
    if (!(await runOperatorAction(echo, command.label, command.run, clearDraft))) chat.draft.value ||= text;
    return;
  }
  const endpoint = requireEndpoint(
    echo,
    chat,
    'No model is set up. Add one in Settings, or work without one: point and edit, paste a patch, or type /help.',
  );
  await startRun(echo, {
    chat,
    endpoint,
    message: { type: 'user', text, ...(attachments.length > 0 && { attachments: [...attachments] }) },
    prepare: () => {
      chat.attachments.value = chat.attachments.value.filter((file) => !attachments.includes(file));
      clearDraft();
    },
  });
}

/** Runs an action with the operator's authority. Returns whether it succeeded. */
export function runOperatorAction(
  echo: ConversationController,
  label: string,
  action: (context: CommandContext) => Promise<string>,
  onStart?: () => void,
): Promise<boolean> {
  const chat = echo.chat.value;
  return echo.runner.runAction(
    chat,
    label,
    (operator, signal) =>
      action({ operator, signal, viewer: echo.viewer, confirmPatch: () => confirmPatch(echo, chat, signal) }),
    onStart,
  );
}

/** A patch has no data class, so its text would leak from a private conversation. */
async function confirmPatch(
  { confirmation }: ConversationController,
  chat: ChatSession,
  signal: AbortSignal,
): Promise<void> {
  const { dataClass } = chat.conversation.value;
  if (!isLocalOnly(dataClass)) return;
  const message = `This conversation is ${dataClass}, but a patch is not. Remote agents can read its title and text, on screen and in Patch History, even after it is undone.`;
  if (!(await confirmation.request({ message, choices: { apply: 'Patch anyway' } }, signal)))
    throw new CancelledError();
}

/**
 * For operations that address a turn by index. Throws if another tab has changed the turns since they were
 * displayed.
 */
function startRunIfUnchanged(
  echo: ConversationController,
  prepare: (chat: ChatSession) => void,
  request?: Pick<RunRequest, 'history' | 'message'>,
): Promise<boolean> {
  const chat = echo.chat.value;
  const displayedTurns = chat.turns();
  return startRun(echo, {
    ...request,
    chat,
    endpoint: requireEndpoint(echo, chat),
    prepare: () => {
      if (chat.turns() !== displayedTurns)
        throw new Error('Another tab has changed this conversation. It is now up to date.');
      prepare(chat);
    },
  });
}

/** Resumes after the last executed call, so that no call is repeated. A finished reply is regenerated. */
export async function retryRun(echo: ConversationController): Promise<void> {
  await startRunIfUnchanged(echo, (chat) => {
    const lastStep = findLastDialogueTurn(chat.turns());
    if (!lastStep) throw new Error('There is nothing to retry.');
    const isFailure = (turn: Turn | undefined): boolean => turn?.type === 'notice' && turn.tone === 'bad';
    chat.setTurns(
      markTurnsReplaced(chat.turns(), (index) =>
        index === lastStep.index
          ? lastStep.isFinished
          : index > lastStep.index && isFailure(chat.turns()[index]),
      ),
    );
    if (lastStep.turn.type === 'model' && !lastStep.isFinished)
      chat.add({
        type: 'notice',
        tone: 'neutral',
        forModel: true,
        text: 'Continuing from where the run ended, without repeating what is done.',
      });
  });
}

/** The message at `turnIndex` and all later turns are marked `replaced`, not deleted. */
export async function resendMessage(
  echo: ConversationController,
  turnIndex: number,
  { text, attachments }: { text: string; attachments: Attachment[] },
  onStart: () => void,
): Promise<void> {
  const turns = echo.chat.value.turns();
  const [originalTurn, ...laterTurns] = turns.slice(turnIndex);
  if (originalTurn?.type !== 'user') return;
  const notice = await describePreviousChanges(echo, laterTurns);
  // The operator may have opened another conversation meanwhile.
  if (echo.chat.value.turns() !== turns) return;
  const replaceTurns = (chat: ChatSession): void => {
    chat.setTurns(markTurnsReplaced(chat.turns(), (index) => index >= turnIndex));
    if (notice) chat.add({ type: 'notice', tone: 'neutral', forModel: true, text: notice });
    onStart();
  };
  await startRunIfUnchanged(echo, replaceTurns, {
    history: turns.slice(0, turnIndex),
    message: { type: 'user', text, ...(attachments.length > 0 && { attachments }) },
  });
}

/**
 * An artifact's button executes nothing itself. The model receives an observation, and its calls pass through
 * the firewall.
 */
export async function observeIntent(
  echo: ConversationController,
  { artifact, name, label, values, dataClass, untrusted }: ArtifactIntent,
): Promise<void> {
  const chat = echo.chat.value;
  const endpoint = requireEndpoint(echo, chat, `“${label}” needs a model to act on it. Add one in Settings.`);
  if (isLocalOnly(dataClass) && endpoint.locality === 'remote')
    throw new Error(`That artifact is ${dataClass}, so its buttons work only with a local model.`);
  const prepare = (): void => {
    const raisedConversation = raiseDataClass(chat.conversation.value, dataClass, chat.turns().length);
    chat.conversation.value = { ...raisedConversation, untrusted: raisedConversation.untrusted ?? untrusted };
    chat.add({ type: 'intent', artifact, name, label, values });
  };
  await startRun(echo, { chat, endpoint, prepare });
}

/**
 * Reports a button press in a committed patch to the conversation that staged it. A `change` event starts no
 * run; field values are sent with the next press.
 */
export async function observeControl(
  echo: ConversationController,
  { type, patchId, surfaceId, sequence }: ControlEvent,
): Promise<void> {
  const isCommitted = echo.viewer
    .surfaces()
    .some(({ patches }) =>
      patches.some((patch) => patch.patchId === patchId && patch.status === 'committed'),
    );
  const authorConversation =
    type !== 'change' &&
    isCommitted &&
    echo.library.conversations.value.find((conversation) => hasStagedPatch(conversation, patchId));
  if (!authorConversation) return;
  const chat = echo.open(authorConversation);
  const prepare: RunRequest['prepare'] = async (connectAgent) => {
    // Read as the agent, so that its policy and the egress check apply.
    const controlEvents = unwrap(
      await (await connectAgent()).call(events, { surfaceId, after: sequence - 1 }),
    ).events;
    const event = controlEvents.find((candidate) => candidate.sequence === sequence);
    if (!event) throw new Error('That press is too old to pass on. Press it again.');
    chat.add({ type: 'control', patchId, name: event.name, payload: event.payload, values: event.fields });
  };
  await startRun(echo, { chat, endpoint: requireEndpoint(echo, chat), prepare });
}

function hasStagedPatch({ turns }: Conversation, patchId: string): boolean {
  const calls = turns.flatMap((turn) => (turn.type === 'model' ? turn.calls : []));
  // An imported call has no `decision`, so it does not establish authorship of a patch.
  return calls.some(
    ({ tool, result, decision }) =>
      tool === stage.wireName &&
      decision &&
      result?.ok &&
      stage.output.safeParse(result.value).data?.patchId === patchId,
  );
}
