import { useSignal } from '@preact/signals';
import { Check, Copy, GitFork, RefreshCw } from 'lucide-preact';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { IconButton, Notice } from '../../../lib/ui/components.tsx';
import type { ArtifactReference } from '../../../plugins/artifacts/contract.ts';
import { getCreatedReference } from '../artifact-references.ts';
import { PATCH_DOCUMENT_LABEL } from '../commands.ts';
import type { ConversationController } from '../echo.ts';
import type { Turn } from '../records.ts';
import { retryRun } from '../run-commands.ts';
import { ArtifactCard } from './artifact-card.tsx';
import { Markdown } from './markdown.tsx';
import { ToolCallList } from './tool-calls.tsx';
import { UserMessage } from './user-message.tsx';

export interface TurnProps {
  readonly echo: ConversationController;
  readonly turn: Turn;
  readonly index: number;
  /** Whether the turn is still streaming. */
  readonly live: boolean;
  /** Whether this is the reply that Retry would regenerate. */
  readonly last: boolean;
  /** Set for a turn that is not sent to a model, or that may be withheld later. */
  readonly hiddenFromAgents: boolean;
  readonly openArtifact: ((reference: ArtifactReference) => void) | undefined;
}

/** Memoized, so that a streamed chunk re-renders only its own turn. */
export function TurnView(props: TurnProps): JSX.Element {
  const { turn, index, live, last, hiddenFromAgents } = props;
  return useMemo(
    () => (
      <>
        {turn.type === 'action' && turn.label !== '' && (
          // The fixed label quotes nothing, so it stays open to inspection and styling.
          <div class="turn" data-classification={turn.label === PATCH_DOCUMENT_LABEL ? undefined : 'private'}>
            <p class="bubble">{turn.label}</p>
          </div>
        )}
        <div class="turn" data-turn={index} data-classification={hiddenFromAgents ? 'private' : undefined}>
          <TurnContent {...props} />
        </div>
      </>
    ),
    [turn, index, live, last, hiddenFromAgents],
  );
}

function TurnContent({ echo, turn, index, live, last, openArtifact }: TurnProps): JSX.Element {
  if (turn.type === 'notice')
    return <Notice tone={turn.replaced ? 'neutral' : turn.tone}>{turn.text}</Notice>;
  if (turn.type === 'user') return <UserMessage echo={echo} turn={turn} index={index} />;
  if (turn.type === 'intent') return <p class="bubble">Pressed “{turn.label}” in an artifact</p>;
  if (turn.type === 'control') return <p class="bubble">Used the control “{turn.name}”</p>;
  const text = turn.text !== '' && <Markdown text={turn.text} streaming={live} />;
  const calls = turn.calls.length > 0 && <ToolCallList calls={turn.calls} live={live} />;
  if (turn.type === 'action') {
    return (
      <>
        {calls}
        {text}
      </>
    );
  }
  return (
    <>
      {text && (
        <div class="message">
          {text}
          {!live && !calls && !turn.replaced && (
            <ReplyActions echo={echo} text={turn.text} index={index} last={last} />
          )}
        </div>
      )}
      {calls}
      {turn.calls
        .flatMap((call) => getCreatedReference(call) ?? [])
        .map((reference) => (
          <ArtifactCard
            key={`${reference.artifactId} ${reference.revision}`}
            reference={reference}
            turns={echo.chat.peek().conversation.peek().turns}
            onOpen={openArtifact}
          />
        ))}
    </>
  );
}

function ReplyActions({
  echo,
  text,
  index,
  last,
}: Pick<TurnProps, 'echo' | 'index' | 'last'> & { text: string }): JSX.Element {
  const isCopied = useSignal(false);
  const { run } = echo.actionState;
  const copyReply = async (): Promise<unknown> =>
    (isCopied.value = await run(() => navigator.clipboard.writeText(text)));
  return (
    <div class="message-actions" data-shown={last} onPointerLeave={() => (isCopied.value = false)}>
      <IconButton
        icon={isCopied.value ? Check : Copy}
        label={isCopied.value ? 'Copied' : 'Copy the reply'}
        onClick={() => void copyReply()}
      />
      <IconButton
        icon={GitFork}
        label="Fork from here"
        onClick={() => void run(() => echo.fork(index + 1))}
      />
      {last && <IconButton icon={RefreshCw} label="Retry" onClick={() => void run(() => retryRun(echo))} />}
    </div>
  );
}
