import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Button, Notice } from '../../../lib/ui/components.tsx';
import type { PendingConfirmation } from '../confirmation.ts';

export function ConfirmationNotice({ pending }: { pending: PendingConfirmation }): JSX.Element {
  const containerRef = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const previousFocus = document.activeElement as HTMLElement | null;
    containerRef.current
      ?.querySelector<HTMLElement>(pending.defaultChoice ? '.primary' : '.button:last-child')
      ?.focus();
    return () => previousFocus?.focus();
  }, [pending]);
  const onKeyDown = (event: KeyboardEvent): void => {
    // The Enter that sent the message may still be held down.
    if (event.key === 'Enter' && event.repeat) event.preventDefault();
    if (event.key === 'Escape') pending.resolve(undefined);
  };
  return (
    <div ref={containerRef} role="alertdialog" aria-label={pending.message} onKeyDown={onKeyDown}>
      <Notice tone="warn">
        <span>{pending.message}</span>
        <div class="row">
          {Object.entries(pending.choices).map(([choice, label]) => (
            <Button
              key={choice}
              variant={choice === pending.defaultChoice ? 'primary' : ''}
              onClick={() => pending.resolve(choice)}
            >
              {label}
            </Button>
          ))}
          <Button onClick={() => pending.resolve(undefined)}>Cancel</Button>
        </div>
      </Notice>
    </div>
  );
}
