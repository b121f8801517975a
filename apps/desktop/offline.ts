import { SERVICE_WORKER_FILENAME } from '../../lib/network/content-security-policy.ts';

interface TrustedTypes {
  createPolicy(name: string, rules: { createScriptURL(): string }): { createScriptURL(url: string): string };
}

/** Registers the service worker, which caches this build for offline use. */
export async function registerServiceWorker(): Promise<void> {
  // The development server, which defines `import.meta.hot`, builds no service worker.
  if (import.meta.hot || !('serviceWorker' in navigator)) return;
  const { trustedTypes } = globalThis as { trustedTypes?: TrustedTypes };
  // The Trusted Types policy can produce only this URL.
  const policy = trustedTypes?.createPolicy('service-worker', {
    createScriptURL: () => SERVICE_WORKER_FILENAME,
  });
  await navigator.serviceWorker.register(
    policy?.createScriptURL(SERVICE_WORKER_FILENAME) ?? SERVICE_WORKER_FILENAME,
  );
}
