import { MAX_TABLE_COLUMNS, MAX_TABLE_ROWS } from '../limits.ts';
import type { AuthoringGuide } from '../project.ts';

export const guide: AuthoringGuide = {
  rules: `The entrypoint is one of:
- .csv or .tsv (the shortest): the first row names the columns. Quote a cell that holds the separator, a quote ("") or a line break.
- .json: {"columns":["Name",...],"rows":[[cell,...],...]}, with one cell a column in every row and no other field.
- .json: an array of flat objects.
A JSON cell is a string, number, boolean or null. Cells are plain text: no Markdown, HTML or formulas.
Write numbers with a decimal point; "$1,200" and "12%" also sort as numbers. Write dates as YYYY-MM-DD, and codes such as "007" as strings.
At most ${MAX_TABLE_ROWS} rows and ${MAX_TABLE_COLUMNS} columns. The viewer adds sorting, filtering and download.`,
  example: {
    filename: 'stock.csv',
    content: 'Code,Item,Price,Restocked\n007,"Bolt, M6",0.12,2026-03-02\n112,Hinge,3.40,2026-02-17\n',
  },
};
