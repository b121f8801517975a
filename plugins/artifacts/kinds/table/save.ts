import type { TypedTable } from '../../../../lib/tables/table.ts';
import { writeCsv } from '../../../../lib/tables/write-csv.ts';
import { toFileName } from '../../../../lib/ui/download.ts';
import { saveFile } from '../../../../lib/ui/save-files.ts';

export function getExtension({ dialect }: TypedTable): 'csv' | 'tsv' {
  return dialect?.delimiter.startsWith('\t') ? 'tsv' : 'csv';
}

/** Downloads `table` in its original CSV dialect, with formula cells escaped against CSV injection. */
export function saveTable(name: string, table: TypedTable): void {
  saveFile(toFileName(name.replace(/\.(?:[ct]sv|json)$/i, ''), `.${getExtension(table)}`), writeCsv(table));
}
