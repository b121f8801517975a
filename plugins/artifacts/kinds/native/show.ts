import { describeEncoding } from '../../../../lib/text/encodings.ts';
import { createElement } from '../../../../lib/ui/element.ts';
import type { ArtifactCanvas } from '../project.ts';
import styles from './show.css?inline';

/** Appends the views to `canvas`, and returns a function that removes them. */
export function mountViews(
  canvas: ArtifactCanvas,
  ...optionalViews: (HTMLElement | undefined)[]
): () => void {
  const views = optionalViews.filter((view) => view !== undefined);
  canvas.addStyles(styles);
  canvas.element.append(...views);
  return () => views.forEach((view) => view.remove());
}

export function createEmptyFileNotice(): HTMLElement {
  return createElement('p', { class: 'empty-file' }, 'This file is empty.');
}

export function createErrorNotice(message = ''): HTMLElement {
  return createElement('p', { class: 'file-fault', role: 'status' }, message);
}

/** Returns undefined for a Unicode encoding, whose detection is unambiguous. */
export function createEncodingNotice(encoding: string): HTMLElement | undefined {
  const message = describeEncoding(encoding);
  return message === undefined ? undefined : createElement('p', { class: 'file-note' }, message);
}
