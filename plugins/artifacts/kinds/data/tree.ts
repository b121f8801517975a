import { truncate, pluralize } from '../../../../lib/text/text.ts';
import { createElement } from '../../../../lib/ui/element.ts';
import { MAX_INITIAL_JSON_ROWS, JSON_ROWS_PER_PAGE, MAX_JSON_VALUE_CHARACTERS } from '../native/limits.ts';
import { isJsonContainer, splitJsonMembers, type JsonMember } from './members.ts';

interface Branch {
  readonly memberCount: number;
  /** Expands the branch, and returns the child branches that this renders. */
  readonly expand: () => Branch[];
}

interface Row {
  readonly view: HTMLElement;
  readonly branch?: Branch;
}

/** Renders valid JSON. A branch's rows are created lazily when it is expanded, one page at a time. */
export function renderJsonTree(text: string): HTMLElement {
  const { view, branch } = createRow(text.trim());
  const queue = branch?.expand() ?? [];
  let remainingRowCount = MAX_INITIAL_JSON_ROWS - (branch?.memberCount ?? 0);
  for (const { memberCount, expand } of queue) {
    remainingRowCount -= memberCount;
    if (remainingRowCount < 0) break;
    queue.push(...expand());
  }
  return createElement('div', { class: 'json' }, view);
}

function createRow(source: string, ...label: (Node | string)[]): Row {
  const members = isJsonContainer(source) ? splitJsonMembers(source) : [];
  if (members.length === 0)
    return { view: createElement('div', { class: 'json-leaf' }, ...label, createValueElement(source)) };

  const sizeLabel = source.startsWith('[')
    ? `[ ${pluralize(members.length, 'item')} ]`
    : `{ ${pluralize(members.length, 'key')} }`;
  const rows = createElement('div', { class: 'json-rows' });
  const view = createElement(
    'details',
    {},
    createElement('summary', {}, ...label, createElement('span', { class: 'syntax-comment' }, sizeLabel)),
    rows,
  );
  const populateRows = (): Branch[] => (rows.hasChildNodes() ? [] : addPage(rows, members, 0));
  view.addEventListener('toggle', populateRows);
  const expand = (): Branch[] => {
    view.open = true;
    return populateRows();
  };
  return { view, branch: { memberCount: members.length, expand } };
}

function addPage(container: HTMLElement, members: readonly JsonMember[], startIndex: number): Branch[] {
  const endIndex = startIndex + JSON_ROWS_PER_PAGE;
  const rows = members.slice(startIndex, endIndex).map(({ key, source }, index) => {
    const label =
      key === undefined
        ? createElement('span', { class: 'syntax-comment' }, String(startIndex + index))
        : createElement('span', { class: 'syntax-name' }, key.slice(1, -1) || key);
    return createRow(source, label, ': ');
  });
  container.append(...rows.map(({ view }) => view));
  if (endIndex < members.length)
    container.append(
      createMoreButton(`Show more (${(members.length - endIndex).toLocaleString('en')} left)`, () => {
        addPage(container, members, endIndex);
        return container.children[endIndex + 1];
      }),
    );
  return rows.flatMap(({ branch }) => branch ?? []);
}

function createValueElement(source: string): HTMLElement {
  if (isJsonContainer(source))
    return createElement('span', { class: 'syntax-comment' }, source.replace(/\s/g, ''));
  const className = source.startsWith('"') ? 'syntax-string' : 'syntax-constant';
  const view = createElement('span', { class: className }, truncate(source, MAX_JSON_VALUE_CHARACTERS));
  if (source.length > MAX_JSON_VALUE_CHARACTERS)
    view.append(
      createMoreButton('Show all', () => {
        view.textContent = source;
        return view;
      }),
    );
  return view;
}

/** The button is removed on click, so focus moves to the element that `reveal` returns. */
function createMoreButton(label: string, reveal: () => Element | undefined): HTMLElement {
  const button = createElement('button', { type: 'button', class: 'json-more' }, label);
  button.addEventListener('click', () => {
    const revealed = reveal();
    button.remove();
    if (!(revealed instanceof HTMLElement)) return;
    revealed.tabIndex = -1;
    revealed.focus({ preventScroll: true });
  });
  return button;
}
