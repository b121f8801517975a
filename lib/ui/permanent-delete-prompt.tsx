import type { JSX } from 'preact';
import { Button, Notice } from './components.tsx';

interface Props {
  readonly subject: string;
  readonly reason?: string;
  readonly onDelete: () => Promise<unknown>;
  readonly onClose: () => void;
}

export function PermanentDeletePrompt({ subject, reason, onDelete, onClose }: Props): JSX.Element {
  return (
    <div class="banner">
      <Notice tone="warn">
        <span>
          {reason} Delete {subject} for good? This cannot be undone.
        </span>
        <div class="row">
          <Button onClick={() => void onDelete().then(onClose)}>Delete for good</Button>
          <Button onClick={onClose}>Cancel</Button>
        </div>
      </Notice>
    </div>
  );
}
