// Caches the files of this build and the previous one, with their headers. Other requests are not
// intercepted.

/** Injected at build time. */
declare const BUILD: { readonly digest: string; readonly files: readonly string[] };

/** TypeScript's worker types cannot be loaded beside those of the DOM. */
interface WorkerEvent {
  readonly request: Request;
  waitUntil(promise: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}
const worker = self as unknown as {
  addEventListener(type: 'install' | 'activate' | 'fetch', listener: (event: WorkerEvent) => void): void;
  skipWaiting(): Promise<void>;
  readonly clients: { claim(): Promise<void> };
};

const BASE_URL = new URL('./', location.href).href;
const CACHE_PREFIX = `webgpu-os:${BASE_URL}:`;
const CACHE_NAME = CACHE_PREFIX + BUILD.digest;
const normalizeUrl = (url: string): string => url.replace(/[?#].*/, '').replace(/index\.html$/, '');
const isAsset = (normalizedUrl: string): boolean => normalizedUrl.startsWith(`${BASE_URL}assets/`);
const PRECACHED_URLS = new Set(BUILD.files.map((file) => normalizeUrl(BASE_URL + file)));

async function precacheBuild(): Promise<void> {
  const cache = await caches.open(CACHE_NAME);
  await cache.addAll(
    [...PRECACHED_URLS].map((normalizedUrl) => new Request(normalizedUrl, { cache: 'no-cache' })),
  );
  await worker.skipWaiting();
}

/** Retains the previous build's cache: an open tab still runs that build, and lazy-loads its apps from it. */
async function deleteOldCaches(): Promise<void> {
  const otherCacheNames = (await caches.keys()).filter(
    (name) => name.startsWith(CACHE_PREFIX) && name !== CACHE_NAME,
  );
  // Caches are listed oldest first, and an installation that failed leaves an empty one.
  const pages = await Promise.all(
    otherCacheNames.map((cacheName) => caches.match(BASE_URL, { cacheName, ignoreVary: true })),
  );
  const previousCacheName = otherCacheNames[pages.findLastIndex(Boolean)];
  for (const name of otherCacheNames) if (name !== previousCacheName) await caches.delete(name);
  await worker.clients.claim();
}

/** Assets are cache-first, because their names contain a content hash. Other files are network-first. */
async function handleFetch(request: Request, normalizedUrl: string): Promise<Response> {
  if (isAsset(normalizedUrl))
    return (await caches.match(normalizedUrl, { ignoreVary: true })) ?? fetch(request);
  const cachedResponse = await caches.match(normalizedUrl, { cacheName: CACHE_NAME, ignoreVary: true });
  if (!cachedResponse) return fetch(request);
  return fetch(request).then(
    (networkResponse) => (networkResponse.status >= 500 ? cachedResponse : networkResponse),
    () => cachedResponse,
  );
}

worker.addEventListener('install', (event) => event.waitUntil(precacheBuild()));
worker.addEventListener('activate', (event) => event.waitUntil(deleteOldCaches()));
worker.addEventListener('fetch', (event) => {
  const normalizedUrl = normalizeUrl(event.request.url);
  if (event.request.method === 'GET' && (PRECACHED_URLS.has(normalizedUrl) || isAsset(normalizedUrl)))
    event.respondWith(handleFetch(event.request, normalizedUrl));
});
