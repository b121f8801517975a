import { File, Folder, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { Button, Notice } from '../../../lib/ui/components.tsx';
import { CodeEditor } from '../../../lib/ui/editor.tsx';
import { EncodingNotice } from '../../../lib/ui/encoding-notice.tsx';
import type { LoadedRevision } from '../../../plugins/artifacts/contract.ts';
import { getFileText } from '../drafts.ts';
import type { StudioController } from '../studio.ts';

export function EditPane({
  studio,
  visibleRevision,
  onSelect,
}: {
  studio: StudioController;
  visibleRevision: LoadedRevision;
  onSelect: (text: string) => void;
}): JSX.Element {
  const draft = studio.draft.value;
  const base = draft?.base ?? visibleRevision;
  const paths = [...new Set([...base.files.keys(), ...(draft?.texts.keys() ?? [])])];
  const selectedPath = studio.selectedPath;
  const path = paths.find((candidate) => candidate === selectedPath.value) ?? base.entrypoint;
  // Keyed by the file's bytes, so that the selection is dropped once the file is saved as UTF-8.
  const encodings = useMemo(() => new WeakMap<Uint8Array, string>(), []);
  const bytes = base.files.get(path);
  const encoding = bytes && encodings.get(bytes);
  const selectEncoding = (name: string): void => {
    if (bytes) encodings.set(bytes, name);
    studio.editorVersion.value++;
  };
  const text = draft?.texts.get(path) ?? getFileText(base, path, encoding);
  const isEditable = draft !== undefined || visibleRevision.revision === studio.currentRevision.value;
  return (
    <>
      <div class="studio-banners" data-live-patch-lock>
        <EncodingNotice
          content={bytes}
          encoding={encoding}
          onSelect={draft?.texts.has(path) ? undefined : selectEncoding}
        />
      </div>
      <div class="studio-panes">
        {paths.length > 1 && (
          <nav class="split-side" aria-label="Files of the artifact">
            <FileTree
              paths={paths}
              prefix=""
              currentPath={path}
              onSelect={(nextPath) => (selectedPath.value = nextPath)}
            />
            {isEditable && path !== base.entrypoint && (
              <Button
                variant="quiet"
                icon={Trash2}
                onClick={() => void studio.actionState.run(() => studio.removeFile(path))}
              >
                Remove this file
              </Button>
            )}
          </nav>
        )}
        {text === undefined ? (
          <div class="banner">
            <Notice tone="neutral">
              This file is not text, so it cannot be edited here. Its bytes are kept as they are.
            </Notice>
          </div>
        ) : (
          <CodeEditor
            version={`${base.artifactId} ${path} ${isEditable} ${studio.editorVersion.value}`}
            filename={path}
            text={text}
            autoFocus={studio.blankArtifactId === base.artifactId && !draft && base.revision === 1}
            onChange={isEditable ? (editedText) => studio.edit(path, editedText) : undefined}
            onSave={() => void studio.save()}
            onSelect={onSelect}
          />
        )}
      </div>
    </>
  );
}

interface FileTreeProps {
  readonly paths: readonly string[];
  readonly prefix: string;
  readonly currentPath: string;
  readonly onSelect: (path: string) => void;
}

function FileTree({ paths, prefix, currentPath, onSelect }: FileTreeProps): JSX.Element {
  const children = Map.groupBy(paths, (path) => path.slice(prefix.length).split('/')[0] ?? '');
  return (
    <ul class="file-tree">
      {[...children].map(([name, descendantPaths]) => (
        <li key={name}>
          {descendantPaths[0] === prefix + name ? (
            <button
              type="button"
              class="side-link"
              aria-current={descendantPaths[0] === currentPath}
              onClick={() => onSelect(prefix + name)}
            >
              <File size={14} />
              <span class="truncated">{name}</span>
            </button>
          ) : (
            <details open>
              <summary class="side-link">
                <Folder size={14} />
                <span class="truncated">{name}</span>
              </summary>
              <FileTree
                paths={descendantPaths}
                prefix={`${prefix}${name}/`}
                currentPath={currentPath}
                onSelect={onSelect}
              />
            </details>
          )}
        </li>
      ))}
    </ul>
  );
}
