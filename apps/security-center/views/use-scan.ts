import { useEffect, useState } from 'preact/hooks';
import type { LoadState } from '../../../lib/ui/hooks.ts';
import { getErrorMessage } from '../../../microkernel/index.ts';

/**
 * Runs `scan`, and again when `dependencies` change, aborting the previous run. The previous result is
 * returned until the new one arrives.
 */
export function useScan<Value>(
  scan: (signal: AbortSignal) => Promise<Value>,
  dependencies: unknown[],
): LoadState<Value> & { isLoading: boolean } {
  const [loaded, setLoaded] = useState<LoadState<Value> & { isLoading: boolean }>({ isLoading: true });
  useEffect(() => {
    const controller = new AbortController();
    const setResult = (result: LoadState<Value>): unknown =>
      controller.signal.aborted || setLoaded({ ...result, isLoading: false });
    setLoaded((previous) => ({ ...previous, isLoading: true }));
    scan(controller.signal).then(
      (value) => setResult({ value }),
      (error: unknown) => setResult({ error: getErrorMessage(error) }),
    );
    return () => controller.abort();
  }, dependencies);
  return loaded;
}
