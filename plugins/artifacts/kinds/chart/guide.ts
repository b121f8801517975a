import { MAX_CHART_POINTS, MAX_CHART_SERIES } from '../limits.ts';
import type { AuthoringGuide } from '../project.ts';

export const guide: AuthoringGuide = {
  rules: `One JSON object. Unknown fields are refused; ? marks an optional one.
Every chart: type, title?, and either data (an array of flat objects, or {columns,rows}) or source (the path of a CSV file in this artifact, never a URL).
x, y, series, label and value name fields of the data. By type:
- line, area: x, y, series?. Areas stack.
- bar: x (the category), y, series?, stacked?: boolean, horizontal?: boolean
- scatter: x (numbers or dates), y, series?, label? (names each point)
- pie: label, value (not negative)
- heatmap: x, y (both categories), value
Except in a heatmap, y is one numeric field or an array of them, one series each. Or give one y, and series: the field that splits the rows.
All but pie take xLabel? and yLabel?.
If several rows share an x and series, set aggregate: "sum"|"mean"|"count" (not for scatter).
Write dates as YYYY-MM-DD or ISO 8601. Categories other than dates keep the data's order. null is a gap.
At most ${MAX_CHART_POINTS} points and ${MAX_CHART_SERIES} series or slices. Colours, legend and tooltips are automatic.`,
  example: {
    filename: 'chart.json',
    content: JSON.stringify({
      type: 'bar',
      title: 'Revenue and cost',
      x: 'quarter',
      y: ['revenue', 'cost'],
      yLabel: 'EUR',
      data: [
        { quarter: 'Q1', revenue: 120, cost: 80 },
        { quarter: 'Q2', revenue: 150, cost: 95 },
      ],
    }),
  },
};
