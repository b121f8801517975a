import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { EditorOptions } from './code-editor.ts';
import { AsyncPane } from './async-pane.tsx';

/** The editor is uncontrolled: it holds its own text, and is recreated only when `version` changes. */
export function CodeEditor({
  version,
  ...options
}: EditorOptions & { readonly version: string }): JSX.Element {
  const optionsRef = useRef(options);
  optionsRef.current = options;
  const draw = async (parent: HTMLElement): Promise<() => void> =>
    (await import('./code-editor.ts')).createEditor(parent, {
      ...optionsRef.current,
      onChange: optionsRef.current.onChange && ((text) => optionsRef.current.onChange?.(text)),
      onSave: () => optionsRef.current.onSave?.(),
    });
  return <AsyncPane version={version} draw={draw} />;
}
