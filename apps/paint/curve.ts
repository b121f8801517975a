import { CURVE_STEP_PX } from './limits.ts';

/** A position in picture pixels, and a pressure from 0 to 1. */
export interface Point {
  readonly x: number;
  readonly y: number;
  readonly pressure: number;
}

function interpolatePoint(from: Point, to: Point, fraction: number): Point {
  const interpolateField = (field: keyof Point): number => from[field] + (to[field] - from[field]) * fraction;
  return { x: interpolateField('x'), y: interpolateField('y'), pressure: interpolateField('pressure') };
}

const getDistance = (from: Point, to: Point): number => Math.hypot(to.x - from.x, to.y - from.y);

/** Smooths pointer samples with a quadratic Bézier curve from each midpoint to the next. */
export class CurveSmoother {
  #curveEnd: Point;
  #lastSample: Point;

  constructor(start: Point) {
    this.#curveEnd = this.#lastSample = start;
  }

  /** Returns the curve's points up to the midpoint between the previous sample and `sample`. */
  addSample(sample: Point): Point[] {
    const [start, control, end] = [
      this.#curveEnd,
      this.#lastSample,
      interpolatePoint(this.#lastSample, sample, 0.5),
    ];
    [this.#curveEnd, this.#lastSample] = [end, sample];
    const length = Math.ceil((getDistance(start, control) + getDistance(control, end)) / CURVE_STEP_PX) || 1;
    return Array.from({ length }, (_, index) => {
      const fraction = (index + 1) / length;
      return interpolatePoint(
        interpolatePoint(start, control, fraction),
        interpolatePoint(control, end, fraction),
        fraction,
      );
    });
  }

  /** Returns the remaining points, up to the last sample. */
  flush(): Point[] {
    return [...this.addSample(this.#lastSample), this.#lastSample];
  }
}
