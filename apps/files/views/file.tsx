import { ArrowLeft, Download } from 'lucide-preact';
import { lookup } from 'mrmime';
import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { toDataUrl } from '../../../lib/bytes/data-url.ts';
import { decodeEditableText } from '../../../lib/text/decode-text.ts';
import { encodeInChunks } from '../../../lib/bytes/bytes.ts';
import { DataClassPicker } from '../../../lib/ui/class-picker.tsx';
import { Button, IconButton, Notice } from '../../../lib/ui/components.tsx';
import { AsyncPane } from '../../../lib/ui/async-pane.tsx';
import { CodeEditor } from '../../../lib/ui/editor.tsx';
import { createElement } from '../../../lib/ui/element.ts';
import { EncodingNotice } from '../../../lib/ui/encoding-notice.tsx';
import { useSubscription } from '../../../lib/ui/hooks.ts';
import { saveFile } from '../../../lib/ui/save-files.ts';
import { UntrustedNotice } from '../../../lib/ui/untrusted-notice.tsx';
import { DATA_CLASSES, unwrap, type DataClass } from '../../../microkernel/index.ts';
import { findArtifactId, type ArtifactViewer } from '../../../plugins/artifacts/contract.ts';
import { getBaseName, setLabels, type StoredFile } from '../../../plugins/storage/contract.ts';
import type { FileBrowser } from '../file-browser.ts';
import type { OpenFileState } from '../open-file.ts';
import { MissingFileNotice } from './missing-file-notice.tsx';

export function FileView({
  browser,
  file,
  viewer,
}: {
  browser: FileBrowser;
  file: OpenFileState;
  viewer: ArtifactViewer;
}): JSX.Element {
  const { operator, actionState, drafts } = browser;
  const { isEditing, editorVersion } = file;
  const [path, storedFile] = [file.path.value, file.storedFile.value];
  const draft = useSubscription(drafts.subscribe, () => file.draft);
  useEffect(() => void actionState.runInBackground(() => file.load()), [browser.changeCount.value]);

  const saveDraft = (expectedHash?: string): Promise<boolean> =>
    actionState.run(() => file.save(expectedHash));
  const discardDraft = (): void => file.discardDraft();
  const updateLabels = (labels: { dataClass?: DataClass; trusted?: true }): void =>
    void actionState.run(async () => unwrap(await operator.call(setLabels, { path, ...labels })));

  const name = getBaseName(path);
  const decoded = decodeEditableText(storedFile?.content, file.encoding.value);
  const text = draft?.text ?? decoded?.text;
  const hasConflict = storedFile && draft && draft.baseHash !== storedFile.hash;
  return (
    <>
      <div class="toolbar">
        <IconButton
          icon={ArrowLeft}
          label="Back to the folder"
          onClick={() => (browser.openFile.value = undefined)}
        />
        <h2 class="truncated spacer">{browser.getDisplayName({ path })}</h2>
        {draft && storedFile && (
          <Button variant="primary" onClick={() => void saveDraft()}>
            Save
          </Button>
        )}
        {draft && !hasConflict && <Button onClick={discardDraft}>Discard</Button>}
        {storedFile && !findArtifactId(path) && (
          <DataClassPicker
            classes={DATA_CLASSES}
            value={storedFile.dataClass}
            onPick={(dataClass) => updateLabels({ dataClass })}
          />
        )}
        {text !== undefined && (
          <Button onClick={() => (isEditing.value = !isEditing.value)}>
            {isEditing.value ? 'Preview' : 'Edit'}
          </Button>
        )}
        <IconButton
          icon={Download}
          label="Download"
          disabled={!storedFile}
          onClick={() => storedFile && saveFile(name, draft?.text ?? storedFile.content)}
        />
      </div>
      {storedFile?.untrusted && (
        <div class="banner">
          <UntrustedNotice source={storedFile.untrusted} onTrust={() => updateLabels({ trusted: true })} />
        </div>
      )}
      {file.isMissing.value && (
        <MissingFileNotice browser={browser} file={file} hasDraft={draft !== undefined} />
      )}
      {hasConflict && (
        <div class="banner">
          <Notice tone="warn">
            <span>The file was changed elsewhere while you were editing. Your draft is kept.</span>
            <div class="row">
              <Button onClick={() => void saveDraft(storedFile.hash)}>Save mine over it</Button>
              <Button onClick={discardDraft}>Discard my draft</Button>
            </div>
          </Notice>
        </div>
      )}
      {isEditing.value && decoded && decoded.encoding !== 'utf-8' && (
        <div class="banner">
          <EncodingNotice
            content={storedFile?.content}
            encoding={file.encoding.value}
            onSelect={
              draft
                ? undefined
                : (encoding) => {
                    file.encoding.value = encoding;
                    editorVersion.value++;
                  }
            }
          />
        </div>
      )}
      {(storedFile || file.isMissing.value) && isEditing.value && text !== undefined && (
        <CodeEditor
          version={`${editorVersion.value} ${Boolean(hasConflict)}`}
          filename={name}
          text={text}
          originalText={hasConflict ? decoded?.text : undefined}
          onChange={(editedText) => file.edit(editedText)}
          onSave={() => void saveDraft()}
        />
      )}
      {storedFile && !isEditing.value && (
        <AsyncPane
          version={`${storedFile.hash} ${editorVersion.value}`}
          draw={(parent) => renderPreview(file, draft?.text ?? storedFile.content, viewer, parent)}
        />
      )}
    </>
  );
}

async function renderPreview(
  { fileId, path }: OpenFileState,
  content: StoredFile['content'],
  viewer: ArtifactViewer,
  parent: HTMLElement,
): Promise<() => void> {
  const name = getBaseName(path.value);
  const bytes = await encodeInChunks(content);
  if (!lookup(name)?.startsWith('image/'))
    return viewer.preview({ fileId, title: name, entrypoint: name, files: new Map([[name, bytes]]) }, parent);
  const image = parent.appendChild(
    createElement('img', { class: 'image-preview', alt: name, src: toDataUrl(name, bytes) }),
  );
  await image.decode();
  return () => image.remove();
}
