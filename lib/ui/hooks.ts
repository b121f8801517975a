import { useLayoutEffect, useState } from 'preact/hooks';

type Subscribe = (listener: () => void) => () => void;

/** Returns `read()`, and re-renders on every notification from `subscribe`. */
export function useSubscription<Value>(subscribe: Subscribe, read: () => Value): Value {
  const [, setVersion] = useState(0);
  useLayoutEffect(() => subscribe(() => setVersion((version) => version + 1)), [subscribe]);
  return read();
}

/**
 * Like `useSubscription`, for an immutable value: re-renders only when `read` returns a different reference.
 */
export function useSnapshot<Value>(subscribe: Subscribe, read: () => Value): Value {
  const [value, setValue] = useState(read);
  useLayoutEffect(() => {
    setValue(read);
    return subscribe(() => setValue(read));
  }, [subscribe, read]);
  return value;
}

export interface LoadState<Value> {
  readonly value?: Value;
  readonly error?: string;
}

const RELOAD_DELAY_MS = 150;

/**
 * Calls `load`, and calls it again after notifications from `subscribe`, throttled to once per
 * `RELOAD_DELAY_MS`.
 */
export function useAsyncValue<Value>(subscribe: Subscribe, load: () => Promise<Value>): LoadState<Value> {
  const [state, setState] = useState<LoadState<Value>>({});
  useLayoutEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const reload = (): void => {
      timer = undefined;
      load().then(
        (value) => setState({ value }),
        (error: Error) => setState({ error: error.message }),
      );
    };
    const unsubscribe = subscribe(() => (timer ??= setTimeout(reload, RELOAD_DELAY_MS)));
    reload();
    return () => {
      unsubscribe();
      clearTimeout(timer);
    };
  }, [subscribe]);
  return state;
}
