import { getSharedSheet } from '../../lib/ui/style-sheet.ts';
import controls from '../../lib/ui/controls.css?inline';
import { createElement } from '../../lib/ui/element.ts';
import { ignoreRepeatedClicks } from '../../lib/ui/repeated-clicks.ts';
import tokens from '../../lib/ui/tokens.css?inline';
import styles from './canvas.css?inline';
import type { ArtifactCanvas } from './kinds/project.ts';

/** A shadow root for rendered content, isolated from both the page's styles and Live Patch. */
export function createCanvas(onIntent: ArtifactCanvas['onIntent']): {
  host: HTMLElement;
  canvas: ArtifactCanvas;
} {
  const host = createElement('div', { 'data-live-patch-lock': '', 'data-artifact-content': '' });
  ignoreRepeatedClicks(host);
  const shadow = host.attachShadow({ mode: 'open' });
  const adoptedStyles = new Set<string>();
  const addStyles = (css: string): void => {
    if (adoptedStyles.has(css)) return;
    adoptedStyles.add(css);
    shadow.adoptedStyleSheets = [...shadow.adoptedStyleSheets, getSharedSheet(css)];
  };
  addStyles(tokens + controls + styles);
  return {
    host,
    canvas: { element: shadow.appendChild(createElement('div', { class: 'canvas' })), addStyles, onIntent },
  };
}
