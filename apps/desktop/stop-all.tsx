import { OctagonX } from 'lucide-preact';
import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { AsyncActionState } from '../../lib/ui/async-action-state.ts';
import { Button, Notice } from '../../lib/ui/components.tsx';
import { useSubscription } from '../../lib/ui/hooks.ts';
import { unwrap, type Client } from '../../microkernel/index.ts';
import { resumeAgents, stopAgents, type OversightService } from '../../plugins/tool-firewall/contract.ts';

/** Resume appears beside Stop instead of replacing it, so that a double click cannot resume agents. */
export function StopAllControl({
  oversight,
  operator,
}: {
  oversight: OversightService;
  operator: Client;
}): JSX.Element {
  const isStopped = useSubscription(oversight.subscribe, () => oversight.stopped());
  const [actionState] = useState(() => new AsyncActionState());
  const stopButton = useRef<HTMLButtonElement>(null);
  const error = actionState.error.value;
  const handleStop = (): void => void actionState.run(() => operator.call(stopAgents, {}).then(unwrap));
  const handleResume = (): void => {
    // The Resume button is about to unmount, which would lose keyboard focus.
    stopButton.current?.focus();
    void actionState.run(() => operator.call(resumeAgents, {}).then(unwrap));
  };
  return (
    <>
      <div role="status">
        {isStopped && (
          <div class="agents-stopped" data-tone="bad">
            <span>All agents are stopped</span>
            <Button onClick={handleResume}>Resume</Button>
          </div>
        )}
      </div>
      <button
        ref={stopButton}
        type="button"
        class="button stop-all"
        aria-label="Stop all agents"
        data-stopped={isStopped}
        onClick={handleStop}
      >
        <OctagonX size={15} />
        <span>
          Stop all<span class="stop-all-noun"> agents</span>
        </span>
      </button>
      {error && (
        <div class="tray-error">
          <Notice tone="bad">
            <span>{error}</span>
            <Button onClick={() => (actionState.error.value = undefined)}>Dismiss</Button>
          </Notice>
        </div>
      )}
    </>
  );
}
