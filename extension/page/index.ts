import { dispatchRequest } from '../../lib/rpc/methods.ts';
import type { CallFailure } from '../../microkernel/index.ts';
import { PatchError } from '../../plugins/live-patch/engine/index.ts';
import { ORPHAN_POLL_MS } from '../limits.ts';
import { PAGE_CHANGED_EVENT, type PageRequestEnvelope, type PageResponseEnvelope } from './messages.ts';
import { PageRuntime } from './runtime.ts';

const RUNTIME_STARTED_EVENT = 'webgpu-os-runtime-started';

function toFailure(error: unknown): CallFailure {
  if (error instanceof PatchError)
    return { code: error.code, message: error.message.charAt(0).toUpperCase() + error.message.slice(1) };
  // Any other error's text could quote the page.
  console.error(error);
  return {
    code: 'outcome-unknown',
    message: 'The extension failed inside the tab. Look at it before you repeat the call.',
  };
}

function startRuntime(): (envelope: string) => Promise<string> {
  let pollTimer: ReturnType<typeof setInterval> | undefined;
  const runtime = new PageRuntime(() => {
    clearInterval(pollTimer);
    if (runtime.hasPatches) pollTimer = setInterval(disposeIfOrphaned, ORPHAN_POLL_MS);
    if (chrome.runtime?.id) chrome.runtime.sendMessage(PAGE_CHANGED_EVENT).catch(() => undefined);
  });
  // Updating or removing the extension orphans this runtime without an event, and its patches could then not
  // be undone.
  const disposeIfOrphaned = (): unknown => chrome.runtime?.id ?? runtime.resetPage();
  dispatchEvent(new Event(RUNTIME_STARTED_EVENT));
  addEventListener(RUNTIME_STARTED_EVENT, disposeIfOrphaned);

  return async (text) => {
    const envelope = JSON.parse(text) as PageRequestEnvelope;
    // The method runs in the same task as the validation, so the page cannot change in between.
    const outcome = await dispatchRequest(runtime.methods, envelope.request, {
      parseArguments: (method, args) => (runtime.validateEnvelope(method, envelope), args),
      toFailure,
    });
    return JSON.stringify({
      ...outcome,
      epoch: runtime.epoch,
      lastRef: runtime.lastRef,
    } satisfies PageResponseEnvelope);
  };
}

globalThis.webgpuOsRuntime ??= startRuntime();
