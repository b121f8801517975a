// The controls that change how a table is parsed: its encoding, delimiter and header row, and each column's
// type.
import { ENCODING_LABELS } from '../../../../lib/text/encodings.ts';
import { NO_DELIMITER, NO_HEADER } from '../../../../lib/tables/table.ts';
import { truncate } from '../../../../lib/text/text.ts';
import { createElement } from '../../../../lib/ui/element.ts';
import type { LoadedData } from './data.ts';
import type { FormatOverrides } from './format-choices.ts';
import { describeFormat, SELECTABLE_FORMATS } from './format-labels.ts';

const DELIMITER_LABELS = { ',': 'Comma', ';': 'Semicolon', '\t': 'Tab', '|': 'Pipe', [NO_DELIMITER]: 'None' };
/** How many rows below the current header are offered as the header. */
const HEADER_CANDIDATE_COUNT = 9;

type Option<Value> = readonly [value: Value, label: string];

/** Each select's `name` is `encoding`, `delimiter`, `header` or `column-INDEX`. */
export function createFormatControls(
  { table, encoding, choices }: LoadedData<unknown>,
  onChange: (choices: FormatOverrides, controlName: string) => void,
): HTMLElement[] {
  const controls: HTMLElement[] = [];
  const addSelect = <Value>(
    name: string,
    label: string,
    options: readonly Option<Value>[],
    selectedLabel: string,
    toChoices: (value: Value) => FormatOverrides,
  ): void => {
    const labels = options.map(([, text]) => text);
    const select = createElement(
      'select',
      { class: 'text-box', name },
      ...[...new Set([...labels, selectedLabel])].map(
        (text) => new Option(text, text, false, text === selectedLabel),
      ),
    );
    select.addEventListener('change', () => {
      const option = options[select.selectedIndex];
      if (option) onChange(toChoices(option[0]), name);
    });
    controls.push(createElement('label', {}, createElement('span', {}, label), select));
  };

  if (encoding)
    addSelect(
      'encoding',
      'Encoding',
      Object.entries(ENCODING_LABELS),
      ENCODING_LABELS[encoding] ?? encoding,
      (value) => ({
        ...choices,
        encoding: value,
      }),
    );
  if (table.dialect) {
    const delimiters = Object.entries(DELIMITER_LABELS);
    const { delimiter, preamble, header, hasSeparatorLine } = table.dialect;
    const selectedDelimiterLabel =
      delimiters.find(([value]) => delimiter.startsWith(value))?.[1] ?? `"${delimiter}"`;
    // Changing the delimiter or header changes the columns, so the column formats are discarded.
    addSelect('delimiter', 'Separator', delimiters, selectedDelimiterLabel, (value) => ({
      encoding: choices.encoding,
      delimiter: value,
    }));
    const describeRow = (index: number): string =>
      index === NO_HEADER ? 'None' : `Row ${index + (hasSeparatorLine ? 2 : 1)}`;
    const headerIndex = header.length > 0 ? preamble.length : NO_HEADER;
    const rowCount = headerIndex + 1 + Math.min(HEADER_CANDIDATE_COUNT, table.rows.length);
    const rows = [NO_HEADER, ...Array(rowCount).keys()].map((index) => [index, describeRow(index)] as const);
    addSelect('header', 'Header', rows, describeRow(headerIndex), (value) => ({
      ...choices,
      headerIndex: value,
      columnFormats: undefined,
    }));
  }
  const formats = SELECTABLE_FORMATS.map((format) => [format, describeFormat(format)] as const);
  for (const [index, { format }] of table.formats.entries())
    addSelect(
      `column-${index}`,
      `Type of ${truncate(table.columns[index] ?? '', 100)}`,
      formats,
      describeFormat(format),
      (value) => ({ ...choices, columnFormats: new Map(choices.columnFormats).set(index, value) }),
    );
  return controls;
}
