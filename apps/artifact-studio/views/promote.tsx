import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { truncate, collapseWhitespace } from '../../../lib/text/text.ts';
import { Button, FormField, Notice } from '../../../lib/ui/components.tsx';
import { createElement } from '../../../lib/ui/element.ts';
import { isLocalOnly, unwrap } from '../../../microkernel/index.ts';
import type { LoadedRevision } from '../../../plugins/artifacts/contract.ts';
import { applyPatch, isTabSurfaceId, surfaces } from '../../../plugins/live-patch/contract.ts';
import { manifest } from '../contract.ts';
import { getFileText } from '../drafts.ts';
import type { StudioController } from '../studio.ts';

export interface PromotedSelection {
  /** Empty for the whole entrypoint. */
  readonly text: string;
  /** False if it was selected in the preview, where it is rendered already and must not be parsed again. */
  readonly isSource: boolean;
}

interface Props {
  readonly studio: StudioController;
  readonly artifactRevision: LoadedRevision;
  readonly selection: PromotedSelection;
  readonly onClose: () => void;
}

interface PatchTarget {
  readonly label: string;
  readonly surfaceId: string;
  /** Unset for a tab, which has no regions and accepts only text, in an element identified by a selector. */
  readonly region?: string;
}

/** Stages content as an ordinary Live Patch, which is sanitized, previewed and approved like any other. */
export function PromotePanel({ studio, artifactRevision, selection, onClose }: Props): JSX.Element {
  const selectedText = selection.text;
  const targets = useSignal<readonly PatchTarget[]>([]);
  const targetIndex = useSignal(0);
  const op = useSignal<'append-markup' | 'replace-content'>('append-markup');
  const selector = useSignal('');
  const { surfaceId, region } = targets.value[targetIndex.value] ?? {};
  const isTabTarget = surfaceId !== undefined && region === undefined;
  useEffect(() => {
    void studio.actionState.runInBackground(async () => {
      const otherSurfaces = unwrap(await studio.operator.call(surfaces, {})).surfaces.filter(
        ({ surfaceId }) => surfaceId !== `app:${manifest.id}`,
      );
      // Windows occlude most of the desktop's own regions, so those are sorted last.
      otherSurfaces.sort(
        (first, second) =>
          Number(!first.surfaceId.startsWith('app:')) - Number(!second.surfaceId.startsWith('app:')),
      );
      targets.value = otherSurfaces.flatMap<PatchTarget>(({ surfaceId, title, regions }) =>
        isTabSurfaceId(surfaceId)
          ? { surfaceId, label: `Tab: ${title}` }
          : regions.map((region) => ({ surfaceId, region, label: `${title}: ${region}` })),
      );
    });
  }, []);
  const text = selectedText.trim() || getFileText(artifactRevision, artifactRevision.entrypoint) || '';
  const promoteSelection = async (): Promise<void> => {
    const operation = isTabTarget
      ? { op: 'set-text', selector: selector.value, text }
      : {
          op: op.value,
          region,
          markup:
            selectedText.trim() && !selection.isSource
              ? formatPlainText(text)
              : await renderMarkup(text, artifactRevision),
        };
    const result = await applyPatch(
      studio.operator,
      {
        title: truncate(`Promote from “${artifactRevision.title}”`, 160),
        surfaceId,
        operations: [operation],
      },
      { untrusted: artifactRevision.untrusted },
    );
    if (result.ok || result.error.code !== 'denied') unwrap(result);
    onClose();
  };

  const isFormatted = !isTabTarget && ['document', 'web'].includes(artifactRevision.kind);
  const isPrivate = isLocalOnly(artifactRevision.dataClass);
  return (
    <div class="promote stack" role="group" aria-label="Promote" data-live-patch-lock>
      {isPrivate ? (
        <Notice tone="warn">
          This artifact is {artifactRevision.dataClass}. Remote agents can be shown an app’s screen, so it
          cannot be promoted into one.
        </Notice>
      ) : (
        <>
          <p class="truncated muted">
            {selectedText.trim()
              ? `The selection: “${truncate(collapseWhitespace(selectedText), 120)}”`
              : `All of ${artifactRevision.entrypoint}${isFormatted ? '' : ', as plain text'}. Select text first to promote a part.`}
          </p>
          <div class="promote-fields">
            <FormField label="Into">
              <select onChange={({ currentTarget }) => (targetIndex.value = currentTarget.selectedIndex)}>
                {targets.value.map(({ label }) => (
                  <option key={label}>{label}</option>
                ))}
              </select>
            </FormField>
            {isTabTarget ? (
              <FormField label="As the text of (CSS selector)">
                <input
                  value={selector.value}
                  placeholder="h1"
                  onInput={({ currentTarget }) => (selector.value = currentTarget.value)}
                />
              </FormField>
            ) : (
              <FormField label="How">
                <select
                  value={op.value}
                  onChange={({ currentTarget }) => (op.value = currentTarget.value as typeof op.value)}
                >
                  <option value="append-markup">Add at the end</option>
                  <option value="replace-content">Replace its content</option>
                </select>
              </FormField>
            )}
          </div>
        </>
      )}
      <div class="row">
        <Button
          variant="primary"
          disabled={isPrivate || surfaceId === undefined || (isTabTarget && selector.value.trim() === '')}
          onClick={() => void studio.actionState.run(promoteSelection)}
        >
          Preview the patch
        </Button>
        <Button onClick={onClose}>Cancel</Button>
      </div>
    </div>
  );
}

function formatPlainText(text: string): string {
  const paragraphs = text
    .split(/\n{2,}/)
    .map((paragraph) =>
      createElement(
        'p',
        {},
        ...paragraph.split('\n').flatMap((line, index) => (index > 0 ? [createElement('br'), line] : line)),
      ),
    );
  return createElement('div', {}, ...paragraphs).outerHTML;
}

async function renderMarkup(text: string, { kind }: LoadedRevision): Promise<string> {
  if (kind === 'web') return text;
  const { renderMarkdown } = await import('../../../lib/markdown/render.ts');
  return (
    kind === 'document' ? createElement('div', {}, renderMarkdown(text)) : createElement('pre', {}, text)
  ).outerHTML;
}
