import type { JSX } from 'preact';
import { revealHiddenCharacters } from '../../lib/text/text.ts';
import { Button, StatusBadge } from '../../lib/ui/components.tsx';
import type { ListedTab } from '../worker/popup-commands.ts';
import { runAction, sendCommand } from './worker.ts';

async function toggleSharing({ tabId, origin, shared }: ListedTab): Promise<void> {
  if (shared) return sendCommand('unshare', tabId);
  // Run both concurrently, because the browser's permission prompt closes this popup. A share takes effect
  // only once its host permission is granted.
  const [isAllowed] = await Promise.all([
    chrome.permissions.request({ origins: [`${origin}/*`] }),
    sendCommand('share', tabId, origin),
  ]);
  if (!isAllowed) await sendCommand('unshare', tabId);
}

export function TabsSection({ tabs }: { tabs: readonly ListedTab[] }): JSX.Element {
  return (
    <section class="stack" aria-label="Tabs">
      <div>
        <h2>Share a tab</h2>
        <p class="muted">
          Agents can read a shared tab, except what is in its fields. Sharing ends when it goes to another
          site.
        </p>
      </div>
      {tabs.length === 0 && (
        <p class="muted">No tab can be shared. The browser’s own pages and WebGPU OS itself never can.</p>
      )}
      {tabs.map((tab) => (
        <div key={tab.tabId}>
          <div class="line">
            <div>
              <strong class="truncated">{revealHiddenCharacters(tab.title)}</strong>
              <small class="muted truncated">{tab.origin}</small>
            </div>
            <button
              type="button"
              class="switch"
              role="switch"
              aria-label={revealHiddenCharacters(tab.title)}
              aria-checked={tab.shared}
              onClick={() => runAction(() => toggleSharing(tab))}
            />
          </div>
          {tab.patches.map(({ patchHash, inventory: [first = '', ...others], kept, health }) => (
            <div key={patchHash} class="line patch">
              <div>
                <span class="truncated">{revealHiddenCharacters(first)}</span>
                {others.length > 0 && <small class="muted">and {others.length} more</small>}
              </div>
              {(!kept || health !== 'active') && (
                <StatusBadge tone={kept ? 'warn' : 'accent'}>{kept ? health : 'preview'}</StatusBadge>
              )}
              <Button onClick={() => runAction(() => sendCommand('undo', tab.tabId, patchHash))}>Undo</Button>
            </div>
          ))}
        </div>
      ))}
    </section>
  );
}
