/**
 * Shows the browser's `beforeunload` prompt while `hasUnsavedChanges` returns true, until `signal` aborts.
 */
export function registerUnloadWarning(hasUnsavedChanges: () => boolean, signal: AbortSignal): void {
  addEventListener('beforeunload', (event) => hasUnsavedChanges() && event.preventDefault(), { signal });
}
