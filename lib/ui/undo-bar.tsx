import { Undo2, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { AsyncActionState } from './async-action-state.ts';
import { Button, IconButton } from './components.tsx';

/** Goes at the bottom of a window, where it moves nothing under the pointer. It has no timeout, and a failed undo keeps it. */
export function UndoBar({ attempts }: { attempts: AsyncActionState }): JSX.Element | null {
  const [isBusy, setIsBusy] = useState(false);
  const offer = attempts.undoOffer.value;
  if (!offer) return null;
  const dismiss = (): void => {
    if (attempts.undoOffer.value === offer) attempts.undoOffer.value = undefined;
  };
  const undo = async (): Promise<void> => {
    setIsBusy(true);
    try {
      await offer.undo();
      dismiss();
    } catch (error) {
      const message = `Not undone. ${error instanceof Error ? error.message : String(error)}`;
      attempts.undoOffer.value = { ...offer, message };
    } finally {
      setIsBusy(false);
    }
  };
  return (
    // The message can name a private file.
    <div
      class="undo-bar"
      role="group"
      aria-label="Last action"
      data-classification="private"
      data-live-patch-lock
    >
      <span class="spacer" aria-live="polite">
        {offer.message}
      </span>
      <Button icon={Undo2} disabled={isBusy} onClick={() => void attempts.run(undo)}>
        Undo
      </Button>
      <IconButton icon={X} label="Dismiss" onClick={dismiss} />
    </div>
  );
}
