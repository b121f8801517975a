import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { Button, FormField } from '../../../lib/ui/components.tsx';
import { AsyncPane } from '../../../lib/ui/async-pane.tsx';
import { createElement } from '../../../lib/ui/element.ts';
import { formatTimestamp } from '../../../lib/ui/format.ts';
import { sha256 } from '../../../microkernel/index.ts';
import type { ListedRevision, LoadedRevision } from '../../../plugins/artifacts/contract.ts';
import { getFileText } from '../drafts.ts';
import type { StudioController } from '../studio.ts';
import { PurgeBar } from './purge-bar.tsx';

export function HistoryPane({ studio }: { studio: StudioController }): JSX.Element {
  const [revisions, visibleRevision, artifactId = ''] = [
    studio.revisions.value,
    studio.visibleRevision.value,
    studio.artifactId.value,
  ];
  const selectedBaseRevision = useSignal(0);
  const otherRevisions = revisions.filter(
    ({ revision, purged }) => !purged && revision !== visibleRevision?.revision,
  );
  const baseRevision = otherRevisions.find(
    ({ revision }) => revision === selectedBaseRevision.value,
  )?.revision;
  return (
    <>
      <PurgeBar key={artifactId} studio={studio} />
      <div class="studio-panes">
        <nav class="split-side" aria-label="Revisions">
          {otherRevisions.length > 1 && (
            <FormField label="Compare with">
              <select
                value={baseRevision ?? 0}
                onChange={({ currentTarget }) => (selectedBaseRevision.value = Number(currentTarget.value))}
              >
                <option value={0}>The one before</option>
                {otherRevisions.toReversed().map(({ revision }) => (
                  <option key={revision} value={revision}>
                    No. {revision}
                  </option>
                ))}
              </select>
            </FormField>
          )}
          {revisions.toReversed().map((revisionEntry) => {
            const { revision, contentHash, purged } = revisionEntry;
            return (
              <button
                key={revision}
                type="button"
                class="side-link revision"
                disabled={purged}
                aria-current={revision === visibleRevision?.revision}
                onClick={() => void studio.open({ artifactId, revision, contentHash })}
              >
                <strong>
                  Revision {revision}
                  {purged && ' (purged)'}
                </strong>
                <small class="muted">{describeOrigin(revisionEntry)}</small>
              </button>
            );
          })}
          {(revisions[0]?.revision ?? 1) > 1 && (
            <Button onClick={() => void studio.loadEarlierRevisions()}>Earlier</Button>
          )}
        </nav>
        {visibleRevision && (
          <AsyncPane
            version={`${artifactId} ${visibleRevision.revision} ${baseRevision} ${revisions.filter(({ purged }) => purged).length}`}
            draw={(parent) =>
              renderChanges(studio, visibleRevision, baseRevision ?? visibleRevision.revision - 1, parent)
            }
          />
        )}
      </div>
    </>
  );
}

function describeOrigin({ author, at, source, restoredFrom }: ListedRevision): string {
  const actionLabel = {
    create: 'Created',
    update: 'Edited',
    file: 'Saved as a file',
    restore: `Restored from ${restoredFrom}`,
  }[source];
  return `${actionLabel} by ${author.kind === 'operator' ? 'you' : author.title}, ${formatTimestamp(at)}`;
}

/** Renders each file's diff against `baseRevision`, which is 0 when the first revision is visible. */
async function renderChanges(
  studio: StudioController,
  visibleRevision: LoadedRevision,
  baseRevision: number,
  parent: HTMLElement,
): Promise<() => void> {
  const isBasePurged = studio.revisions.value.some(
    ({ revision, purged }) => purged && revision === baseRevision,
  );
  const [{ createEditor }, base] = await Promise.all([
    import('../../../lib/ui/code-editor.ts'),
    baseRevision > 0 && !isBasePurged ? studio.loadRevision(baseRevision) : undefined,
  ]);
  const list = parent.appendChild(
    createElement('div', { class: 'diffs', tabindex: '0', role: 'group', 'aria-label': 'Changes' }),
  );
  const disposers: (() => void)[] = [];
  for (const filename of new Set([...visibleRevision.files.keys(), ...(base?.files.keys() ?? [])])) {
    const [oldBytes, newBytes] = [base?.files.get(filename), visibleRevision.files.get(filename)];
    if (oldBytes && newBytes && (await sha256(oldBytes)) === (await sha256(newBytes))) continue;
    const [originalText, text] = [
      base && oldBytes ? getFileText(base, filename) : '',
      newBytes ? getFileText(visibleRevision, filename) : '',
    ];
    const section = list.appendChild(
      createElement(
        'section',
        {},
        createElement('h3', {}, `${filename}${oldBytes ? (newBytes ? '' : ' (removed)') : ' (added)'}`),
      ),
    );
    if (originalText === undefined || text === undefined)
      section.append(createElement('p', { class: 'muted' }, 'It is not text.'));
    else
      disposers.push(
        createEditor(section.appendChild(createElement('div')), { filename, text, originalText }),
      );
  }
  if (list.childElementCount === 0)
    list.append(createElement('p', { class: 'muted' }, 'No file changed in this revision.'));
  return () => disposers.forEach((dispose) => dispose());
}
