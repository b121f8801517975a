// Plot has no pie mark, so each slice is a GeoJSON polygon in a planar projection.
import * as Plot from '@observablehq/plot';
import type { ChartModel } from './load.ts';
import { formatValue, TOOLTIP_OPTIONS } from './style.ts';

const INNER_RADIUS = 0.55;
const MID_RADIUS = (1 + INNER_RADIUS) / 2;
const LABEL_RADIUS = 1.2;
const FRAME_RADIUS = 1.3;
const STEPS_PER_TURN = 180;
const MIN_LABELLED_SHARE = 0.03;

const toCartesian = (turn: number, radius: number): [number, number] => [
  radius * Math.sin(turn * 2 * Math.PI),
  radius * Math.cos(turn * 2 * Math.PI),
];
const formatPercent = (share: number): string =>
  share.toLocaleString('en', { style: 'percent', maximumFractionDigits: 1 });

export function createPieOptions(
  { points }: ChartModel,
  size: { width: number; height: number },
): Plot.PlotOptions {
  const positivePoints = points.filter(({ value }) => value > 0);
  const total = positivePoints.reduce((sum, { value }) => sum + value, 0);
  let cumulativeShare = 0;
  const slices = positivePoints.map(({ series, value }) => {
    const share = value / total;
    const stepCount = Math.ceil(share * STEPS_PER_TURN);
    const turns = Array.from(
      { length: stepCount + 1 },
      (_, step) => cumulativeShare + (share * step) / stepCount,
    );
    cumulativeShare += share;
    return {
      series,
      share,
      turns,
      middle: cumulativeShare - share / 2,
      title: `${series}\n${formatValue(value)} (${formatPercent(share)})`,
    };
  });
  type Slice = (typeof slices)[number];
  const toPolygon = ({ turns }: Slice): object => {
    const ring = [
      ...turns.map((turn) => toCartesian(turn, 1)),
      ...turns.toReversed().map((turn) => toCartesian(turn, INNER_RADIUS)),
    ];
    return { type: 'Polygon', coordinates: [[...ring, ring[0]]] };
  };
  // The tooltip selects the nearest point, so a wide slice needs points along its whole arc.
  const tooltipTargets = slices.flatMap(({ turns, middle, title }) =>
    [middle, ...turns.slice(1, -1)].map((turn) => ({
      title,
      x: toCartesian(turn, MID_RADIUS)[0],
      y: toCartesian(turn, MID_RADIUS)[1],
    })),
  );
  const corners = [0, 0.25, 0.5, 0.75].map((turn) => toCartesian(turn, FRAME_RADIUS));
  return {
    width: size.width,
    height: Math.min(size.height, size.width),
    projection: { type: 'reflect-y', domain: { type: 'MultiPoint', coordinates: corners } },
    marks: [
      Plot.geo(slices, {
        geometry: toPolygon,
        fill: 'series',
        stroke: 'var(--plot-background)',
        strokeWidth: 2,
      }),
      Plot.text(
        slices.filter(({ share }) => share >= MIN_LABELLED_SHARE),
        {
          x: ({ middle }: Slice) => toCartesian(middle, LABEL_RADIUS)[0],
          y: ({ middle }: Slice) => toCartesian(middle, LABEL_RADIUS)[1],
          text: ({ share }: Slice) => formatPercent(share),
        },
      ),
      Plot.tip(
        tooltipTargets,
        Plot.pointer({ ...TOOLTIP_OPTIONS, x: 'x', y: 'y', title: 'title', maxRadius: 50 }),
      ),
    ],
  };
}
