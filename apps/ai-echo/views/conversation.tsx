import { signal, useSignal } from '@preact/signals';
import { ChevronUp, Play } from 'lucide-preact';
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import { Button } from '../../../lib/ui/components.tsx';
import { isLocalOnly } from '../../../microkernel/index.ts';
import { findLastDialogueTurn } from '../branching.ts';
import type { ConversationController } from '../echo.ts';
import { TURN_PAGE_SIZE, INITIAL_VISIBLE_TURN_COUNT } from '../limits.ts';
import { findWithholdableTurns } from '../privacy/withholding.ts';
import type { Turn } from '../records.ts';
import { retryRun } from '../run-commands.ts';
import { useStickToBottom } from './stick-to-bottom.ts';
import type { TurnView } from './turn.tsx';
import { WelcomeView } from './welcome.tsx';
import type { WorkspaceActions } from './workspace-actions.ts';

interface Props {
  readonly echo: ConversationController;
  readonly actions: WorkspaceActions;
  /** Index of the turn that a search matched. */
  readonly matchedTurnIndex: number | undefined;
}

const turnView = signal<typeof TurnView | undefined>(undefined);

/**
 * Lazy-loaded: the Markdown parser is a sixth of the desktop's bundle size, and an empty conversation does
 * not need it.
 */
export async function loadTurnView(): Promise<void> {
  turnView.value = (await import('./turn.tsx')).TurnView;
}

export function ConversationView({ echo, actions, matchedTurnIndex }: Props): JSX.Element {
  const chat = echo.chat.value;
  const { turns, dataClass, untrusted } = chat.conversation.value;
  const isRunning = echo.runner.activeRun.value?.chat === chat;
  const lastStep = findLastDialogueTurn(turns);
  const View = turnView.value;
  useLayoutEffect(() => {
    if (turns.length > 0 && !View) void echo.actionState.runInBackground(loadTurnView);
  }, [turns.length]);
  const revealedFromIndex = useSignal(Math.max(0, turns.length - INITIAL_VISIBLE_TURN_COUNT));
  const firstVisibleIndex = Math.min(revealedFromIndex.value, matchedTurnIndex ?? Infinity);
  const { scrollerRef, scrollToElement } = useStickToBottom(
    turns.findLastIndex(({ type }) => type === 'user' || type === 'action'),
  );
  useLayoutEffect(() => {
    const turn = scrollerRef.current?.querySelector(`[data-turn="${matchedTurnIndex}"]`);
    turn?.closest('details')?.setAttribute('open', '');
    if (turn) scrollToElement(turn);
  }, [matchedTurnIndex, View]);
  // Any file or artifact can be made private at any time, and inspecting this window must not bypass that.
  const isWithholdable = useMemo(() => findWithholdableTurns(turns), [turns.length, isRunning]);
  const renderTurn = (turn: Turn, index: number): JSX.Element | undefined =>
    View && (
      <View
        key={index}
        echo={echo}
        turn={turn}
        index={index}
        live={isRunning && index === turns.length - 1}
        last={!isRunning && index === lastStep?.index && lastStep.isFinished}
        hiddenFromAgents={turn.replaced === true || turn.type === 'action' || isWithholdable[index] === true}
        openArtifact={actions.openArtifact}
      />
    );
  const isAwaitingOutput =
    isRunning &&
    chat.meter.value?.timerStartedAt !== undefined &&
    !(lastStep?.turn.type === 'model' && lastStep.turn.partial && lastStep.turn.text !== '');

  return (
    <div
      ref={scrollerRef}
      class="conversation"
      role="log"
      aria-label="Conversation"
      aria-busy={isRunning || (turns.length > 0 && !View)}
      tabIndex={0}
      data-live-region="conversation"
      data-classification={isLocalOnly(dataClass) ? dataClass : undefined}
      data-untrusted-source={untrusted}
    >
      {turns.length === 0 && <WelcomeView echo={echo} actions={actions} />}
      {firstVisibleIndex > 0 && (
        <Button
          icon={ChevronUp}
          variant="quiet"
          onClick={() => (revealedFromIndex.value = Math.max(0, firstVisibleIndex - TURN_PAGE_SIZE))}
        >
          Show earlier messages
        </Button>
      )}
      {groupTurnRanges(turns, firstVisibleIndex).flatMap(({ from, to, replaced }) => {
        const turnElements = turns.slice(from, to).map((turn, offset) => renderTurn(turn, from + offset));
        return replaced ? (
          <details key={`replaced ${from}`} class="replaced">
            <summary>Earlier version</summary>
            <div>{turnElements}</div>
          </details>
        ) : (
          turnElements
        );
      })}
      {isAwaitingOutput && <p class="thinking">Thinking…</p>}
      {lastStep && !lastStep.isFinished && !isRunning && (
        <div class="row">
          <Button icon={Play} onClick={() => void echo.actionState.run(() => retryRun(echo))}>
            {lastStep.turn.type === 'model' ? 'Continue' : 'Retry'}
          </Button>
        </div>
      )}
    </div>
  );
}

/** Groups the turns from `firstVisibleIndex` into consecutive ranges with the same `replaced` value. */
function groupTurnRanges(
  turns: readonly Turn[],
  firstVisibleIndex: number,
): { from: number; to: number; replaced: boolean }[] {
  const ranges: ReturnType<typeof groupTurnRanges> = [];
  for (let index = firstVisibleIndex; index < turns.length; index++) {
    const replaced = turns[index]?.replaced === true;
    const lastRange = ranges.at(-1);
    if (lastRange?.replaced === replaced) lastRange.to++;
    else ranges.push({ from: index, to: index + 1, replaced });
  }
  return ranges;
}
