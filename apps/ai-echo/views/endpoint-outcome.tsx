import { CircleCheck, LoaderCircle } from 'lucide-preact';
import type { JSX } from 'preact';
import { Button, Notice } from '../../../lib/ui/components.tsx';
import type { TaskOutcome } from './endpoint-draft.ts';

export function EndpointOutcome({
  outcome,
  onStop,
}: {
  outcome: TaskOutcome;
  onStop: () => void;
}): JSX.Element | null {
  const { task, state, text } = outcome;
  if (text === '') return null;
  if (state === 'failed') return <Notice tone="bad">{text}</Notice>;
  if (state === 'working') {
    return (
      <div class="notice endpoint-waiting" data-tone="neutral" role="status">
        <LoaderCircle size={15} />
        <span class="spacer">{text}</span>
        <Button variant="quiet" onClick={onStop}>
          Stop
        </Button>
      </div>
    );
  }
  if (task === 'list') return <Notice tone="neutral">{text}</Notice>;
  return (
    <div class="notice" data-tone="good" role="status">
      <CircleCheck size={15} />
      <div>{text}</div>
    </div>
  );
}
