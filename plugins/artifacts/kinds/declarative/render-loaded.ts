import { describeEncoding } from '../../../../lib/text/encodings.ts';
import { createElement } from '../../../../lib/ui/element.ts';
import { getErrorMessage } from '../../../../microkernel/index.ts';
import type { ArtifactCanvas } from '../project.ts';
import { createButton } from './button.ts';
import type { LoadedData } from './data.ts';
import styles from './declarative.css?inline';
import type { FormatOverrides } from './format-choices.ts';
import { createFormatControls } from './format-panel.ts';

type Dispose = () => void;

/**
 * Renders loaded data in `parent`, with its notes and format panel. `renderValue` must add `formatButton` to
 * its toolbar.
 */
export function renderLoadedData<Value extends { readonly notes: readonly string[] }>(
  initial: LoadedData<Value>,
  parent: HTMLElement,
  canvas: ArtifactCanvas,
  renderValue: (value: Value, container: HTMLElement, formatButton: HTMLElement) => Dispose,
): Dispose {
  canvas.addStyles(styles);
  const container = parent.appendChild(createElement('div', { class: 'data-view' }));
  const panel = createElement('div', { class: 'format-panel', role: 'group', 'aria-label': 'Format' });
  const formatButton = createButton('Format', () => (panel.parentNode ? closePanel() : openPanel()));
  formatButton.toggleAttribute('data-repeatable');
  let loaded = initial;
  let disposeView: Dispose | undefined;
  /** Sequence number that discards a reload superseded by a later change or by disposal. */
  let changeCount = 0;

  function openPanel(controlName?: string, errorMessage = ''): void {
    panel.replaceChildren(
      createElement('p', { role: 'alert' }, errorMessage),
      ...createFormatControls(loaded, (choices, name) => void applyChoices(choices, name)),
    );
    if (container.contains(formatButton)) formatButton.parentElement?.after(panel);
    else container.append(panel);
    formatButton.ariaExpanded = 'true';
    panel.querySelector<HTMLElement>(controlName ? `[name="${controlName}"]` : 'select')?.focus();
  }

  function closePanel(): void {
    panel.remove();
    formatButton.ariaExpanded = 'false';
  }

  async function applyChoices(choices: FormatOverrides, controlName: string): Promise<void> {
    const changeIndex = ++changeCount;
    try {
      const reloaded = await loaded.reload(choices);
      if (changeIndex !== changeCount) return;
      loaded = reloaded;
      renderView();
      openPanel(controlName);
    } catch (error) {
      if (changeIndex === changeCount)
        openPanel(controlName, `That choice was not applied. ${getErrorMessage(error)}`);
    }
  }

  function renderView(): void {
    const { value, errorMessage, table, encoding } = loaded;
    const createNote = (text: string | undefined, controlName?: string): HTMLElement[] => {
      if (text === undefined) return [];
      const changeButton = controlName !== undefined && createButton('Change', () => openPanel(controlName));
      return [createElement('p', { class: 'data-note' }, text, changeButton && ' ', changeButton)];
    };
    const notes = [
      ...createNote(encoding && describeEncoding(encoding), 'encoding'),
      ...createNote(errorMessage),
      ...[...new Set([...table.notes, ...(value?.notes ?? [])])].flatMap((text) => createNote(text)),
      ...table.formats.flatMap(({ ambiguity }, index) => createNote(ambiguity, `column-${index}`)),
    ];
    disposeView?.();
    closePanel();
    container.replaceChildren();
    if (notes.length > 0)
      container.append(
        createElement(
          'div',
          { class: 'data-notes', role: 'group', 'aria-label': 'Notes', tabindex: '0' },
          ...notes,
        ),
      );
    disposeView = value && renderValue(value, container, formatButton);
  }

  renderView();
  return () => {
    changeCount++;
    disposeView?.();
    container.remove();
  };
}
