import type { JSX } from 'preact';
import { Button, Notice } from '../../../lib/ui/components.tsx';
import { useSubscription } from '../../../lib/ui/hooks.ts';
import { getBaseName } from '../../../plugins/storage/contract.ts';
import type { FileBrowser } from '../file-browser.ts';

/** Links to every draft, including one whose file was deleted. */
export function DraftsNotice({ browser }: { browser: FileBrowser }): JSX.Element | null {
  const drafts = useSubscription(browser.drafts.subscribe, browser.drafts.entries);
  if (drafts.length === 0) return null;
  return (
    <div class="banner">
      <Notice tone="neutral">
        <div class="row">
          Unsaved edits:
          {drafts.map(([fileId, { value }]) => (
            <Button key={fileId} title={value.path} onClick={() => browser.openFileById(fileId, value.path)}>
              {getBaseName(value.path)}
            </Button>
          ))}
        </div>
      </Notice>
    </div>
  );
}
