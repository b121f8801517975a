import * as Plot from '@observablehq/plot';
import { createAxisChartOptions } from './axes.ts';
import { shortenLabels } from './labels.ts';
import type { ChartModel } from './load.ts';
import {
  getSeriesColour,
  createColourScale,
  FONT_FAMILY,
  FONT_SIZE,
  formatTick,
  measureTextWidth,
  getValueLabel,
} from './style.ts';
import { createPieOptions } from './pie.ts';
import { createSvgElement } from './svg.ts';

const LEGEND = { lineHeight: 22, swatchSize: 10, indent: 16, gap: 16, marginBottom: 8, maxLabelLength: 40 };

/** The legend, if one is needed, and then the plot. Each is an SVG with its size in attributes. */
export function drawChart(
  chart: ChartModel,
  title: string,
  size: { width: number; height: number },
): Element[] {
  const { spec } = chart;
  const plot = Plot.plot({
    ...(spec.type === 'pie' ? createPieOptions(chart, size) : createAxisChartOptions(chart, spec, size)),
    color: createColourScale(chart),
  });
  plot.setAttribute('role', 'img');
  plot.setAttribute('aria-label', `${title}: ${spec.type} chart`);
  const svgElements = [...createLegend(chart, size.width), plot];
  for (const svg of svgElements) {
    // The Content Security Policy would block Plot's inline style sheet on insertion. chart.css replaces it.
    svg.querySelector('style')?.remove();
    // Plot labels groups that have no role, which ARIA forbids.
    for (const group of svg.querySelectorAll('g[aria-label]')) group.setAttribute('role', 'group');
    svg.setAttribute('font-size', String(FONT_SIZE));
    svg.setAttribute('font-family', FONT_FAMILY);
    svg.setAttribute('overflow', 'visible');
  }
  return svgElements;
}

function createLegend(chart: ChartModel, width: number): Element[] {
  if (chart.spec.type === 'heatmap') {
    const rampOptions = {
      label: getValueLabel(chart),
      width: Math.min(width, 260),
      height: 60,
      marginBottom: 32,
      marginLeft: 4,
      marginRight: 12,
      ticks: 4,
      tickFormat: formatTick,
    };
    return [Plot.legend({ color: createColourScale(chart), ...rampOptions })];
  }
  const { spec, series } = chart;
  return series.length > 1 || spec.type === 'pie' || spec.series ? [createSwatchLegend(series, width)] : [];
}

/** Plot's built-in swatches are HTML, which an exported SVG cannot contain. */
function createSwatchLegend(names: readonly string[], width: number): Element {
  let [x, y] = [0, 0];
  const entries = shortenLabels(names, LEGEND.maxLabelLength).map((text, index) => {
    const entryWidth = LEGEND.indent + measureTextWidth(text);
    if (x > 0 && x + entryWidth > width) [x, y] = [0, y + LEGEND.lineHeight];
    const entry = createSvgElement(
      'g',
      { transform: `translate(${x},${y})` },
      createSvgElement('rect', {
        y: 6,
        width: LEGEND.swatchSize,
        height: LEGEND.swatchSize,
        rx: 3,
        fill: getSeriesColour(index),
      }),
      createSvgElement('text', { x: LEGEND.indent, y: 15, fill: 'currentColor' }, text),
    );
    x += entryWidth + LEGEND.gap;
    return entry;
  });
  return createSvgElement(
    'svg',
    { width, height: y + LEGEND.lineHeight + LEGEND.marginBottom, role: 'group', 'aria-label': 'Legend' },
    ...entries,
  );
}
