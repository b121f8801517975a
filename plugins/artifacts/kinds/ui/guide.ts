import { MAX_UI_DEPTH, MAX_UI_NODES } from '../limits.ts';
import type { AuthoringGuide } from '../project.ts';

export const guide: AuthoringGuide = {
  rules: `One JSON node: {"type":..., ...fields}. Unknown types and fields are refused; ? marks an optional field. Text is plain: no Markdown, HTML, styles or scripts.
Layout, each with children (an array of nodes): stack; row; grid columns?(1-6); card title?; tabs (its children are tab nodes); tab label.
Content:
- heading text; text text, tone?; divider; list items(strings), ordered?
- metric label, value, detail?, tone? (colours detail)
- table title?, and data (array of flat objects, or {columns,rows}) or source (a CSV path in this artifact, never a URL)
- chart chart:{type:"line"|"bar"|"area"|"scatter", title?, x, y, series?, data or source}, or any other chart of the chart kind
tone is "muted"|"good"|"warn"|"bad".
Inputs, each with name (a unique identifier), label and value? (the initial one):
- input placeholder?, multiline?, required?
- number and slider min, max, step?
- select options(strings); checkbox
button label, intent (an identifier), primary?. Pressing it sends AI Echo, and no outside agent, the intent with every input's value. Nothing is computed in the page: answer by updating the artifact.
At most ${MAX_UI_NODES} nodes, ${MAX_UI_DEPTH} deep.`,
  example: {
    filename: 'ui.json',
    content: JSON.stringify({
      type: 'card',
      title: 'Trip budget',
      children: [
        { type: 'metric', label: 'Estimate', value: '€840', detail: '€60 under budget', tone: 'good' },
        { type: 'slider', name: 'nights', label: 'Nights', min: 1, max: 14, value: 4 },
        { type: 'select', name: 'city', label: 'City', options: ['Lisbon', 'Oslo'] },
        { type: 'button', label: 'Recalculate', intent: 'recalculate', primary: true },
      ],
    }),
  },
};
