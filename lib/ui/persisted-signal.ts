import { signal, type Signal } from '@preact/signals';
import type * as z from 'zod';

/**
 * A signal persisted in `localStorage`. Starts at `initialValue` if the stored value is corrupt or storage is
 * unavailable.
 */
export function createPersistedSignal<Value>(
  name: string,
  schema: z.ZodType<Value>,
  initialValue: Value,
  { followsOtherTabs = false } = {},
): Signal<Value> {
  const key = `webgpu-os:${name}`;
  const valueSignal = signal(initialValue);
  const load = (): void => {
    try {
      valueSignal.value = schema.parse(JSON.parse(localStorage.getItem(key) ?? ''));
    } catch {
      // Keep the current value.
    }
  };
  load();
  if (followsOtherTabs) addEventListener('storage', (event) => event.key === key && load());
  valueSignal.subscribe((latestValue) => {
    try {
      localStorage.setItem(key, JSON.stringify(latestValue));
    } catch {
      // The value remains in memory until the page closes.
    }
  });
  return valueSignal;
}
