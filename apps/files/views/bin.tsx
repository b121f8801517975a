import { useSignal } from '@preact/signals';
import { Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { pluralize } from '../../../lib/text/text.ts';
import { Button, EmptyState } from '../../../lib/ui/components.tsx';
import { formatBytes, formatTimestamp } from '../../../lib/ui/format.ts';
import { unwrap } from '../../../microkernel/index.ts';
import { findArtifactId } from '../../../plugins/artifacts/contract.ts';
import {
  listBin,
  getParentPath,
  purgeBin,
  restoreFromBin,
  WORKSPACE_DIRECTORY,
  type ListedRecycleItem,
} from '../../../plugins/storage/contract.ts';
import type { FileBrowser } from '../file-browser.ts';
import { PermanentDeletePrompt } from '../../../lib/ui/permanent-delete-prompt.tsx';
import { TextPrompt, type TextPromptOptions } from '../../../lib/ui/prompt.tsx';

export function TrashView({ browser }: { browser: FileBrowser }): JSX.Element {
  const { operator, actionState } = browser;
  const items = useSignal<readonly ListedRecycleItem[] | undefined>(undefined);
  const itemsToPurge = useSignal<readonly ListedRecycleItem[]>([]);
  const activePrompt = useSignal<TextPromptOptions | undefined>(undefined);
  useEffect(
    () =>
      void actionState.runInBackground(
        async () => (items.value = unwrap(await operator.call(listBin, {})).items),
      ),
    [browser.changeCount.value],
  );

  const restoreItem = async ({ itemId, title, originalPath = '' }: ListedRecycleItem): Promise<void> => {
    const restoreToPath = async (to?: string): Promise<unknown> =>
      unwrap(await operator.call(restoreFromBin, { itemId, to }));
    // Restored to any other path, an artifact would become a plain directory.
    if ((await actionState.run(restoreToPath)) || findArtifactId(originalPath)) return;
    activePrompt.value = {
      label: `Restore “${title}” to another path`,
      initialValue: `${WORKSPACE_DIRECTORY}/${title}`,
      action: 'Restore',
      run: restoreToPath,
    };
  };
  const purgeItems = async (): Promise<unknown> =>
    unwrap(await operator.call(purgeBin, { itemIds: itemsToPurge.value.map(({ itemId }) => itemId) }));

  return (
    <>
      <div class="toolbar">
        <h2 class="spacer">Recycle Bin</h2>
        <Button disabled={!items.value?.length} onClick={() => (itemsToPurge.value = items.value ?? [])}>
          Empty
        </Button>
      </div>
      {itemsToPurge.value.length > 0 && (
        <PermanentDeletePrompt
          subject={
            itemsToPurge.value.length === 1
              ? `“${itemsToPurge.value[0]?.title}”`
              : pluralize(itemsToPurge.value.length, 'item')
          }
          onDelete={() => actionState.run(purgeItems)}
          onClose={() => (itemsToPurge.value = [])}
        />
      )}
      {activePrompt.value && (
        <TextPrompt
          question={activePrompt.value}
          attempts={actionState}
          close={() => (activePrompt.value = undefined)}
        />
      )}
      {items.value?.length === 0 ? (
        <EmptyState icon={Trash2} title="The Recycle Bin is empty">
          <p>Deleted files and artifacts stay here until you empty it.</p>
        </EmptyState>
      ) : (
        <ul class="entries" aria-label="Deleted items" aria-busy={!items.value}>
          {items.value?.map((item) => (
            <li key={item.itemId} class="bin-item" aria-label={item.title}>
              <span class="artifact-card-words">
                <strong class="truncated">{item.title}</strong>
                <small class="truncated muted">
                  {item.originalPath &&
                    `${formatBytes(item.size)} · ${formatTimestamp(item.deletedAt)} · from ${getParentPath(item.originalPath)}`}
                </small>
              </span>
              <Button onClick={() => void restoreItem(item)}>Restore</Button>
              <Button variant="quiet" onClick={() => (itemsToPurge.value = [item])}>
                Delete
              </Button>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
