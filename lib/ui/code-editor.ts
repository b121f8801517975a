import { LanguageDescription, syntaxHighlighting } from '@codemirror/language';
import { languages } from '@codemirror/language-data';
import { unifiedMergeView } from '@codemirror/merge';
import { EditorState, StateEffect, type Extension } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { basicSetup } from 'codemirror';
import highlightStyles from '../highlight/highlight.css?inline';
import { highlighter } from '../highlight/highlight.ts';
import { usesCrlf } from '../text/text.ts';
import styles from './code-editor.css?inline';
import { createElement } from './element.ts';
import { getSharedSheet } from './style-sheet.ts';

export interface EditorOptions {
  readonly filename: string;
  readonly text: string;
  /** Shows what changed since this text. */
  readonly originalText?: string | undefined;
  readonly autoFocus?: boolean | undefined;
  /** Without it, the text is read-only. */
  readonly onChange?: ((text: string) => void) | undefined;
  readonly onSave?: (() => void) | undefined;
  readonly onSelect?: ((selected: string) => void) | undefined;
}

/** Mounts CodeMirror in a shadow root, where its styles need no CSP exception. Returns a cleanup function. */
export function createEditor(
  parent: HTMLElement,
  { filename, text, originalText, autoFocus, onChange, onSave, onSelect }: EditorOptions,
): () => void {
  const host = parent.appendChild(createElement('div', { 'data-live-patch-lock': '' }));
  const root = host.attachShadow({ mode: 'open' });
  root.adoptedStyleSheets = [getSharedSheet(highlightStyles + styles)];

  const extensions: Extension[] = [
    keymap.of([{ key: 'Mod-s', run: () => (onSave?.(), true) }]),
    basicSetup,
    syntaxHighlighting(highlighter),
    syntaxHighlighting(classHighlighter),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ 'aria-label': filename, tabindex: '0' }),
    EditorState.readOnly.of(!onChange),
    // Otherwise saving would rewrite every line ending.
    onChange && text.includes('\r') ? EditorState.lineSeparator.of(usesCrlf(text) ? '\r\n' : '\n') : [],
    originalText === undefined
      ? []
      : unifiedMergeView({ original: originalText, mergeControls: false, collapseUnchanged: {} }),
    EditorView.clipboardInputFilter.of((pasted, { lineBreak }) => pasted.replaceAll(/\r?\n/g, lineBreak)),
    EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
      if (docChanged) onChange?.(state.sliceDoc());
      if (selectionSet) onSelect?.(state.sliceDoc(state.selection.main.from, state.selection.main.to));
    }),
  ];
  const view = new EditorView({ root, parent: root, state: EditorState.create({ doc: text, extensions }) });
  if (autoFocus) {
    view.dispatch({ selection: { anchor: view.state.doc.length } });
    view.focus();
  }
  LanguageDescription.matchFilename(languages, filename)
    ?.load()
    // If the grammar fails to load, the text remains editable without highlighting.
    .then(
      (language) => host.isConnected && view.dispatch({ effects: StateEffect.appendConfig.of(language) }),
      () => undefined,
    );
  return () => {
    view.destroy();
    host.remove();
  };
}
