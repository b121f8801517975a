export const roundToThreeDigits = (value) => Number(value.toPrecision(3));
export const computePercentile = (values, fraction) =>
  roundToThreeDigits(
    values.toSorted((first, second) => first - second)[
      Math.min(values.length - 1, Math.floor(values.length * fraction))
    ],
  );
export const computeMedian = (values) => computePercentile(values, 0.5);
const forceLayout = () => document.body.offsetHeight;
export const waitForNextFrame = () =>
  new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

export function assertResult(condition, description) {
  if (!condition) throw new Error(`Benchmark result check failed: ${description}`);
}

export async function callTool(name, input) {
  const result = await window.agent.call(name, input);
  if (!result.ok) throw new Error(`${name}: ${result.error.message}`);
  return result.value;
}

/** `samples` maps each name to its durations in ms, including the layout that the callback causes. */
export function createStopwatch() {
  const samples = {};
  const time = async (name, callback) => {
    await waitForNextFrame();
    const startTime = performance.now();
    const value = await callback();
    forceLayout();
    (samples[name] ??= []).push(performance.now() - startTime);
    return value;
  };
  return { time, samples };
}
