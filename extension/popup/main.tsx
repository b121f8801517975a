import type { JSX } from 'preact';
import '../../lib/ui/base.css';
import { mountView, Notice } from '../../lib/ui/components.tsx';
import { PAGE_CHANGED_EVENT } from '../page/messages.ts';
import './popup.css';
import { ProvidersSection } from './providers.tsx';
import { PendingRequestsSection } from './requests.tsx';
import { SettingsSection } from './settings.tsx';
import { TabsSection } from './tabs.tsx';
import { actionState, popupState, refreshPopupState } from './worker.ts';

function Popup(): JSX.Element {
  const state = popupState.value;
  return (
    <main class="stack">
      <h1>
        <img src="/icon.png" alt="" />
        WebGPU OS
      </h1>
      {actionState.error.value && <Notice tone="bad">{actionState.error.value}</Notice>}
      {state ? (
        <>
          <PendingRequestsSection asking={state.asking} requests={state.requests} />
          {state.origins.length + state.asking.length === 0 && (
            <Notice tone="neutral">
              Open WebGPU OS in a tab, or reload it. It will then ask here to be paired.
            </Notice>
          )}
          <TabsSection tabs={state.tabs} />
          <ProvidersSection providers={state.providers} />
          <SettingsSection origins={state.origins} developer={state.developer} />
        </>
      ) : (
        <p class="muted">Loading…</p>
      )}
    </main>
  );
}

for (const event of [
  chrome.storage.onChanged,
  chrome.tabs.onUpdated,
  chrome.tabs.onRemoved,
  chrome.permissions.onAdded,
])
  event.addListener(refreshPopupState);
// A tab's runtime sends `PAGE_CHANGED_EVENT` when its patches change.
chrome.runtime.onMessage.addListener((message: unknown) => {
  if (message === PAGE_CHANGED_EVENT) refreshPopupState();
});
refreshPopupState();
mountView(<Popup />, document.body);
