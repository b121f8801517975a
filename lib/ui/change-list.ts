import { yieldToEventLoop } from '../async/next-task.ts';
import { pluralize, revealHiddenCharacters } from '../text/text.ts';
import { createElement, type ElementChild } from './element.ts';
import { renderLongText } from './long-text.ts';
import { diffText, findClusterStart, isUnchanged, type DiffSegment } from './text-diff.ts';

export interface DisplayedChange {
  readonly label: string;
  readonly before: string;
  readonly after: string;
  /** The unchanged lines that precede and follow the hunk. */
  readonly context?: { readonly before: string; readonly after: string } | undefined;
}

const CHANGES_PER_TASK = 100;
/** How much unchanged text stays visible on each side of an edit. */
const CONTEXT_CHARACTERS = 40;
const MIN_COLLAPSED_CHARACTERS = 240;

/** Renders every change in full, with hidden characters revealed. A long list is completed in later tasks. */
export function renderChangeList(changes: readonly DisplayedChange[]): HTMLElement {
  const list = createElement('div', { class: 'changes' });
  void appendChanges(list, changes);
  return list;
}

async function appendChanges(list: HTMLElement, changes: readonly DisplayedChange[]): Promise<void> {
  for (let start = 0; start < changes.length; start += CHANGES_PER_TASK) {
    if (start > 0) await yieldToEventLoop();
    list.append(createElement('ul', {}, ...changes.slice(start, start + CHANGES_PER_TASK).map(renderChange)));
  }
}

function renderChange({ label, before, after, context }: DisplayedChange): HTMLLIElement {
  const isReplacement = before !== '' && after !== '';
  // A conversion between CRLF and LF has no other visible trace.
  const revealsCr = isReplacement && before.includes('\r') !== after.includes('\r');
  const reveal = (text: string): string =>
    revealHiddenCharacters(revealsCr ? text.replaceAll('\r', '‹U+000D›') : text);
  const segments = selectHighlights(reveal(before), reveal(after));
  return createElement(
    'li',
    {},
    createElement('div', { class: 'change-label' }, revealHiddenCharacters(label)),
    renderContext(context?.before, false, true),
    before !== '' && createElement('del', {}, ...renderSide(segments, 'before')),
    after !== '' && createElement('ins', {}, ...renderSide(segments, 'after')),
    renderContext(context?.after, true, false),
  );
}

/** Returns one segment, and so no highlight, for two texts that share nothing but whitespace. */
function selectHighlights(before: string, after: string): DiffSegment[] {
  const segments = diffText(before, after);
  const sharesText = segments.some((segment) => isUnchanged(segment) && /\S/.test(segment.before));
  return sharesText || before.trim() === after.trim() ? segments : [{ before, after }];
}

function renderContext(text: string | undefined, followsEdit: boolean, precedesEdit: boolean): ElementChild {
  if (!text) return undefined;
  const children = renderUnchanged(revealHiddenCharacters(text), followsEdit, precedesEdit);
  return createElement('div', { class: 'change-context' }, ...children);
}

function renderSide(segments: readonly DiffSegment[], side: keyof DiffSegment): ElementChild[] {
  return segments.flatMap((segment, index) => {
    const text = segment[side];
    if (segments.length === 1) return renderLongText(text);
    if (isUnchanged(segment)) return renderUnchanged(text, index > 0, index < segments.length - 1);
    const attributes: Record<string, string> =
      /^\r?\n|\n$/.test(text) && text.trim() === '' ? { class: 'line-break' } : {};
    // A CR that the diff separated from its LF is revealed here.
    return (
      text !== '' &&
      createElement('mark', attributes, renderLongText(text.replace(/\r$/, revealHiddenCharacters)))
    );
  });
}

/** Collapses the part of `text` that is far from an edit, which would otherwise push the edit below the fold. */
function renderUnchanged(text: string, followsEdit: boolean, precedesEdit: boolean): ElementChild[] {
  const start = followsEdit ? findClusterStart(text, CONTEXT_CHARACTERS) : 0;
  const end = precedesEdit ? findClusterStart(text, text.length - CONTEXT_CHARACTERS) : text.length;
  if (end - start < MIN_COLLAPSED_CHARACTERS) return [text];
  const collapsed = createElement(
    'span',
    { hidden: '', tabindex: '-1' },
    renderLongText(text.slice(start, end)),
  );
  const button = createElement('button', {
    type: 'button',
    class: 'expand-text',
    'aria-label': `Show ${pluralize(end - start, 'unchanged character')}`,
  });
  button.addEventListener('click', () => {
    collapsed.hidden = false;
    if (button.matches(':focus')) collapsed.focus({ preventScroll: true });
    button.remove();
  });
  return [text.slice(0, start), button, collapsed, text.slice(end)];
}
