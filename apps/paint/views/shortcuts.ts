import { DRAWING_TOOLS } from '../brushes.ts';
import type { CanvasController } from '../canvas-controller.ts';
import { OPEN_MENU_ID } from './file-bar.tsx';

/** "mod" is Control or Command. */
const SHORTCUTS: Record<string, (controller: CanvasController) => unknown> = {
  'mod+z': ({ picture }) => picture.value?.applyHistoryStep('undo'),
  'mod+shift+z': ({ picture }) => picture.value?.applyHistoryStep('redo'),
  'mod+y': ({ picture }) => picture.value?.applyHistoryStep('redo'),
  'mod+s': (controller) => controller.save(),
  'mod+shift+s': (controller) => controller.promptForName(),
  'mod+o': () => document.querySelector<HTMLElement>(`[popovertarget="${OPEN_MENU_ID}"]`)?.click(),
  '[': ({ brush }) => brush.stepSize(-1),
  ']': ({ brush }) => brush.stepSize(1),
  ...Object.fromEntries(
    DRAWING_TOOLS.map((tool) => [tool.key, ({ brush }: CanvasController) => brush.set({ tool })]),
  ),
};

export function listenForShortcuts(frame: HTMLElement, controller: CanvasController): () => void {
  const listener = (event: KeyboardEvent): void => runShortcut(event, controller);
  frame.addEventListener('keydown', listener);
  return () => frame.removeEventListener('keydown', listener);
}

function runShortcut(event: KeyboardEvent, controller: CanvasController): void {
  if (event.target instanceof HTMLInputElement && event.target.type === 'text') return;
  // Some keyboards type a bracket with AltGr, which reports both Control and Alt.
  const hasModifier = (event.ctrlKey || event.metaKey) && !event.altKey;
  const action =
    SHORTCUTS[`${hasModifier ? 'mod+' : ''}${event.shiftKey ? 'shift+' : ''}${event.key.toLowerCase()}`];
  if (!action) return;
  event.preventDefault();
  action(controller);
}
