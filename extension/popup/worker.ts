import { signal } from '@preact/signals';
import type { RpcRequest, RpcResult } from '../../lib/rpc/methods.ts';
import { AsyncActionState } from '../../lib/ui/async-action-state.ts';
import { unwrap, type Result } from '../../microkernel/index.ts';
import type { PopupState, PopupCommands } from '../worker/popup-commands.ts';

export const popupState = signal<PopupState | undefined>(undefined);
export const actionState = new AsyncActionState();

export async function sendCommand<Name extends keyof PopupCommands>(
  ...request: RpcRequest<PopupCommands, Name>
): Promise<RpcResult<PopupCommands, Name>> {
  return unwrap(await chrome.runtime.sendMessage<unknown, Result<RpcResult<PopupCommands, Name>>>(request));
}

let lastRequestId = 0;

export function refreshPopupState(): void {
  const requestId = ++lastRequestId;
  void actionState.runInBackground(async () => {
    const latest = await sendCommand('overview');
    if (requestId === lastRequestId) popupState.value = latest;
  });
}

/** Runs `callback`, records any error in `actionState`, and then refreshes the overview. */
export function runAction(callback: () => Promise<unknown>): void {
  void actionState.run(callback).then(refreshPopupState);
}
