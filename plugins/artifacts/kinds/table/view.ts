import { filterRows, sortRows } from '../../../../lib/tables/sort-filter.ts';
import type { TypedTable } from '../../../../lib/tables/table.ts';
import { truncate, pluralize } from '../../../../lib/text/text.ts';
import { createElement } from '../../../../lib/ui/element.ts';
import type { Awaitable } from '../../../../microkernel/index.ts';
import { createButton } from '../declarative/button.ts';
import type { LoadedData } from '../declarative/data.ts';
import { describeFormat } from '../declarative/format-labels.ts';
import { renderLoadedData } from '../declarative/render-loaded.ts';
import { MAX_TEXT_LENGTH } from '../limits.ts';
import type { ArtifactCanvas } from '../project.ts';
import { getExtension, saveTable } from './save.ts';
import styles from './table.css?inline';
import { createVirtualRows } from './virtual-rows.ts';

const SAMPLE_ROW_COUNT = 200;
const COLUMN_CHARACTERS = { min: 4, max: 36 };
/** The width of a character in a header's type label, relative to one in a cell. */
const TYPE_LABEL_SCALE = 0.75;
const NEXT_SORT = { none: 'ascending', ascending: 'descending', descending: 'none' } as const;

export function renderTable(
  loaded: LoadedData<TypedTable>,
  title: string,
  parent: HTMLElement,
  canvas: ArtifactCanvas,
): () => void {
  canvas.addStyles(styles);
  return renderLoadedData(loaded, parent, canvas, (table, container, formatButton) =>
    renderTableView(table, title, container, formatButton),
  );
}

function renderTableView(
  table: TypedTable,
  title: string,
  container: HTMLElement,
  formatButton: HTMLElement,
): () => void {
  const layouts = computeColumnLayouts(table);
  let sort: { column: number; order: keyof typeof NEXT_SORT } = { column: 0, order: 'none' };
  let sortedRows: Awaitable<TypedTable['rows']> = table.rows;
  let visibleRows = table.rows;

  const headers = table.columns.map((name, column) => {
    const sortButton = createElement(
      'button',
      { type: 'button', class: 'table-sort', 'data-repeatable': '' },
      createElement('span', {}, name),
    );
    sortButton.addEventListener('click', () => sortByColumn(column));
    const { align = '', type = '' } = layouts[column] ?? {};
    // The style sheet draws the type, so that the header's name and copied text stay the column's name.
    return createElement('div', { role: 'columnheader', class: align, 'aria-description': type }, sortButton);
  });
  const head = createElement('div', { role: 'row', class: 'table-head', 'aria-rowindex': '1' }, ...headers);
  const body = createElement('div', { role: 'rowgroup', class: 'table-body' });
  const grid = createElement('div', { role: 'table', 'aria-label': title }, head, body);
  grid.style.setProperty('--columns', layouts.map(({ width }) => `minmax(${width}px, ${width}fr)`).join(' '));
  grid.style.minWidth = `${layouts.reduce((sum, { width }) => sum + width, 0)}px`;
  const emptyNotice = createElement(
    'p',
    { class: 'table-empty' },
    table.rows.length > 0 ? 'No rows match the filter.' : 'This table has no rows.',
  );
  const scroller = createElement(
    'div',
    { class: 'table-scroller', tabindex: '0', role: 'group', 'aria-label': 'Rows' },
    grid,
    emptyNotice,
  );
  const filterInput = createElement('input', {
    type: 'search',
    class: 'text-box',
    placeholder: 'Filter rows',
    'aria-label': 'Filter rows',
  });
  const rowCountLabel = createElement('span', { role: 'status' });
  const downloadButton = createButton(`Download ${getExtension(table).toUpperCase()}`, () =>
    saveTable(title, { ...table, rows: visibleRows }),
  );
  container.append(
    createElement('div', { class: 'table-tools' }, filterInput, rowCountLabel, downloadButton, formatButton),
    scroller,
  );

  const rows = createVirtualRows(scroller, body, (index) =>
    createElement(
      'div',
      { role: 'row', 'aria-rowindex': String(index + 2) },
      ...layouts.map(({ align }, column) =>
        createElement(
          'div',
          { role: 'cell', class: align },
          truncate(visibleRows[index]?.[column] ?? '', MAX_TEXT_LENGTH),
        ),
      ),
    ),
  );
  const renderRows = (): void => {
    const totalLabel = pluralize(table.rows.length, 'row');
    rowCountLabel.textContent =
      filterInput.value.trim() === ''
        ? totalLabel
        : `${visibleRows.length.toLocaleString('en')} of ${totalLabel}`;
    grid.ariaRowCount = String(visibleRows.length + 1);
    emptyNotice.hidden = visibleRows.length > 0;
    downloadButton.disabled = false;
    rows.reset(visibleRows.length);
  };
  // Sorting and filtering a large table is asynchronous; only the latest request's result is rendered.
  let latestRequest: unknown;
  const refreshRows = async (): Promise<void> => {
    const request = (latestRequest = {});
    rowCountLabel.textContent = 'Working…';
    downloadButton.disabled = true;
    const orderedRows = await sortedRows;
    const matchingRows = latestRequest === request && (await filterRows(orderedRows, filterInput.value));
    if (!matchingRows || latestRequest !== request) return;
    visibleRows = matchingRows;
    renderRows();
  };
  const sortByColumn = (column: number): void => {
    sort = { column, order: NEXT_SORT[sort.column === column ? sort.order : 'none'] };
    sortedRows = sort.order === 'none' ? table.rows : sortRows(table, column, sort.order === 'descending');
    for (const [index, header] of headers.entries()) header.ariaSort = index === column ? sort.order : null;
    void refreshRows();
  };
  filterInput.addEventListener('input', () => void refreshRows());
  renderRows();
  return () => {
    latestRequest = undefined;
    rows.stop();
  };
}

/**
 * Widths are computed from rows sampled evenly across the table, so that they stay constant during scrolling.
 */
function computeColumnLayouts({
  columns,
  rows,
  formats,
}: TypedTable): { width: number; align: string; type: string }[] {
  const stride = Math.ceil(rows.length / SAMPLE_ROW_COUNT);
  const sample = rows.filter((_, index) => index % stride === 0 || index === rows.length - 1);
  return columns.map((name, column) => {
    const cells = sample.map((row) => row[column] ?? '');
    const { format = { type: 'text' }, ambiguity } = formats[column] ?? {};
    const type = `${describeFormat(format)}${ambiguity ? ' ?' : ''}`;
    const maxTextWidth = Math.max(
      COLUMN_CHARACTERS.min,
      estimateTextWidth(name) + 1,
      type.length * TYPE_LABEL_SCALE,
      ...cells.map(estimateTextWidth),
    );
    const width = Math.ceil(Math.min(maxTextWidth, COLUMN_CHARACTERS.max)) * 8 + 36;
    return { width, align: format.type === 'number' ? 'number' : '', type };
  });
}

/** The unit is one Latin letter. An East Asian character counts as two. */
function estimateTextWidth(text: string): number {
  return text.slice(0, COLUMN_CHARACTERS.max).replace(/[\u2e80-\ud7ff]/g, '..').length;
}
