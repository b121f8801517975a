import { useSignal } from '@preact/signals';
import { Plus, Shapes, Upload } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { Button, EmptyState, Notice, StatusBadge } from '../../../lib/ui/components.tsx';
import { FileInput } from '../../../lib/ui/file-input.tsx';
import { formatTimestamp } from '../../../lib/ui/format.ts';
import { useSubscription } from '../../../lib/ui/hooks.ts';
import { getKindIcon } from '../../../lib/ui/kind-icons.ts';
import { isLocalOnly } from '../../../microkernel/index.ts';
import { findArtifactId, ARTIFACTS_TREE } from '../../../plugins/artifacts/contract.ts';
import { searchFiles } from '../../../plugins/storage/contract.ts';
import type { StudioController } from '../studio.ts';
import { OrphanedDraft } from './orphaned-draft.tsx';

export function ArtifactListView({ studio }: { studio: StudioController }): JSX.Element {
  const artifacts = studio.artifacts.value ?? [];
  const drafts = new Map(useSubscription(studio.drafts.subscribe, studio.drafts.entries));
  const orphanedDrafts = [...drafts].filter(
    ([id]) => studio.artifacts.value?.every(({ artifactId }) => artifactId !== id) ?? false,
  );
  const query = useSignal('');
  const queryTerms = query.value.toLowerCase().split(/\s+/);
  const matchingIds = useSignal<ReadonlySet<string | undefined>>(new Set());
  useEffect(() => {
    const searchController = new AbortController();
    matchingIds.value = new Set();
    const input = { path: ARTIFACTS_TREE, query: query.value };
    if (query.value.trim() !== '')
      void studio.operator.call(searchFiles, input, { signal: searchController.signal }).then((result) => {
        if (result.ok && !searchController.signal.aborted)
          matchingIds.value = new Set(result.value.entries.map(({ path }) => findArtifactId(path)));
      });
    return () => searchController.abort();
  }, [query.value]);
  const matches = artifacts.filter(
    ({ artifactId, title, kind, summary }) =>
      matchingIds.value.has(artifactId) ||
      queryTerms.every((term) => [title, kind, summary].join(' ').toLowerCase().includes(term)),
  );
  const error = studio.actionState.error.value;
  const fileInputRef = useRef<HTMLInputElement>(null);
  return (
    <div class="library stack">
      <div class="row">
        <h1 class="spacer" data-live-region="header">
          Artifacts
        </h1>
        <Button icon={Upload} onClick={() => fileInputRef.current?.click()}>
          Import a file
        </Button>
        <Button icon={Plus} onClick={() => void studio.createDocument()}>
          New document
        </Button>
        <FileInput
          input={fileInputRef}
          label="File to import"
          multiple={false}
          onFiles={([file]) => file && void studio.importFile(file)}
        />
      </div>
      {error && <Notice tone="bad">{error}</Notice>}
      {orphanedDrafts.map(([artifactId, { value }]) => (
        <OrphanedDraft key={artifactId} studio={studio} draft={value} />
      ))}
      {artifacts.length > 0 && (
        <input
          class="search"
          type="search"
          aria-label="Search artifacts"
          placeholder="Search"
          value={query.value}
          onInput={({ currentTarget }) => (query.value = currentTarget.value)}
        />
      )}
      {artifacts.length > 0 && matches.length === 0 && <p class="muted">Nothing matches.</p>}
      {artifacts.length === 0 && !error && (
        <EmptyState icon={Shapes} title="No artifacts yet">
          <p>
            Ask AI Echo for a document, table, chart, form or web page, or start your own. Each is saved here
            with its whole history.
          </p>
        </EmptyState>
      )}
      {/* The filtered list would leak the search query to an agent that inspects this surface. */}
      <div
        class="library-grid"
        data-live-region="library"
        data-classification={query.value ? 'private' : undefined}
      >
        {matches.map(
          ({ artifactId, title, kind, revision, updatedAt, classification, corrupt, untrusted }) => {
            const Icon = getKindIcon(kind);
            const isPrivate = isLocalOnly(classification);
            return (
              <button
                key={artifactId}
                type="button"
                class="artifact-card"
                data-classification={isPrivate ? classification : undefined}
                data-untrusted-source={isPrivate ? undefined : untrusted}
                onClick={() => void studio.open({ artifactId })}
              >
                <Icon size={20} />
                <span class="artifact-card-words">
                  <strong class="truncated">{title}</strong>
                  <small class="truncated muted">
                    {corrupt
                      ? 'Open it to repair it'
                      : `${kind} · revision ${revision} · ${formatTimestamp(updatedAt ?? 0)}`}
                  </small>
                </span>
                {drafts.has(artifactId) && <StatusBadge tone="accent">Unsaved</StatusBadge>}
                {isPrivate && <StatusBadge tone="warn">{classification}</StatusBadge>}
              </button>
            );
          },
        )}
      </div>
    </div>
  );
}
