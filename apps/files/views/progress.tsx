import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { Button } from '../../../lib/ui/components.tsx';
import type { BackupTaskOptions } from '../../../plugins/storage/contract.ts';

interface Progress {
  readonly isBusy: boolean;
  readonly bar: JSX.Element | undefined;
  /** Shows the progress bar while `callback` runs. */
  readonly runWithProgress: <Value>(
    label: string,
    callback: (task: BackupTaskOptions) => Promise<Value>,
    isCancellable?: boolean,
  ) => Promise<Value>;
}

export function useProgress(): Progress {
  const state = useSignal<
    { label: string; abortController: AbortController | undefined; fraction?: number } | undefined
  >(undefined);
  const { label, abortController, fraction } = state.value ?? {};
  return {
    isBusy: label !== undefined,
    bar:
      label === undefined ? undefined : (
        <div class="toolbar" role="status">
          <span>{label}</span>
          <progress class="spacer" aria-label={label} {...(fraction !== undefined && { value: fraction })} />
          {abortController && <Button onClick={() => abortController.abort()}>Cancel</Button>}
        </div>
      ),
    runWithProgress: async (nextLabel, callback, isCancellable = true) => {
      const controller = new AbortController();
      const base = (state.value = {
        label: nextLabel,
        abortController: isCancellable ? controller : undefined,
      });
      try {
        return await callback({
          signal: controller.signal,
          onProgress: (completedCount, totalCount) =>
            (state.value = { ...base, fraction: completedCount / totalCount }),
        });
      } finally {
        state.value = undefined;
      }
    },
  };
}
