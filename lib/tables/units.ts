/** The size of each unit, by dimension. A unit can be in several: `m` is a metre, a minute or a million. */
// prettier-ignore
const DIMENSIONS: readonly Readonly<Record<string, number>>[] = [
  { '': 1, k: 1e3, K: 1e3, M: 1e6, Mio: 1e6, mn: 1e6, B: 1e9, bn: 1e9, Mrd: 1e9, T: 1e12, 万: 1e4, 億: 1e8 },
  { µg: 1e-6, mg: 1e-3, g: 1, kg: 1e3, t: 1e6, oz: 28.349523125, lb: 453.59237 },
  { nm: 1e-9, µm: 1e-6, mm: 1e-3, cm: 0.01, m: 1, km: 1e3, in: 0.0254, ft: 0.3048, yd: 0.9144, mi: 1609.344 },
  { ml: 1e-3, cl: 0.01, dl: 0.1, l: 1, hl: 100 },
  {
    B: 1,
    byte: 1,
    kB: 1e3,
    MB: 1e6,
    GB: 1e9,
    TB: 1e12,
    KiB: 2 ** 10,
    MiB: 2 ** 20,
    GiB: 2 ** 30,
    TiB: 2 ** 40,
  },
  {
    ns: 1e-9, µs: 1e-6, ms: 1e-3, s: 1, sec: 1, second: 1, m: 60, min: 60, minute: 60,
    h: 3600, hr: 3600, hour: 3600, d: 86_400, day: 86_400, week: 604_800,
    month: 2_629_800, year: 31_557_600,
  },
  { mW: 1e-3, W: 1, kW: 1e3, MW: 1e6, GW: 1e9 },
  { Wh: 1, kWh: 1e3, MWh: 1e6, GWh: 1e9 },
  { Hz: 1, kHz: 1e3, MHz: 1e6, GHz: 1e9 },
  { k: 1e3, m: 1e6, bn: 1e9 },
  { st: 1, nd: 1, rd: 1, th: 1 },
];

const toSingular = (unit: string): string => unit.replace(/(?<=..)s$/, '');

function findUnitSize(dimension: Readonly<Record<string, number>>, unit: string): number | undefined {
  const name = toSingular(unit).replace('μ', 'µ');
  // Case is significant for a single letter, but `KB` and `Kg` are common.
  const ignoresCase = !Object.hasOwn(dimension, name) && (name.length > 1 || name === 'L');
  const match = Object.keys(dimension).find((key) =>
    ignoresCase ? key.toLowerCase() === name.toLowerCase() : key === name,
  );
  return match === undefined ? undefined : dimension[match];
}

/** The factor that converts a value in `from` to `to`. Undefined if they measure different things. */
export function findUnitFactor(from: string, to: string): number | undefined {
  if (toSingular(from) === toSingular(to)) return 1;
  for (const dimension of DIMENSIONS) {
    const [fromSize, toSize] = [findUnitSize(dimension, from), findUnitSize(dimension, to)];
    if (fromSize && toSize) return fromSize / toSize;
  }
  // A cell may omit its column's unit.
  return from === '' ? 1 : undefined;
}
