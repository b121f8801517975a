import { getLocalNetworkPermission } from './local-network.ts';

const PROBE_TIMEOUT_MS = 5000;

export const ANONYMOUS_REQUEST_INIT: RequestInit = {
  credentials: 'omit',
  referrerPolicy: 'no-referrer',
  cache: 'no-store',
};

/**
 * `fetch` does not report why it failed, so this sends up to two probe requests, without the API key, to find
 * the cause.
 */
export async function diagnoseFetchFailure(
  url: string,
  headers: Record<string, string> | undefined,
  signal: AbortSignal,
): Promise<'down' | 'cors' | 'dropped' | 'blocked'> {
  // The state is still `prompt` after a prompt that was dismissed.
  if ((await getLocalNetworkPermission(url)) !== 'granted') return 'blocked';
  const isReachable = (request: RequestInit): Promise<boolean> =>
    fetch(url, {
      ...ANONYMOUS_REQUEST_INIT,
      ...request,
      signal: AbortSignal.any([signal, AbortSignal.timeout(PROBE_TIMEOUT_MS)]),
    }).then(
      ({ body }) => {
        body?.cancel().catch(() => undefined);
        return true;
      },
      () => false,
    );
  // The content type triggers a CORS preflight, as in a real request.
  if (await isReachable({ headers: { ...headers, 'content-type': 'application/json' }, redirect: 'manual' }))
    return 'dropped';
  return (await isReachable({ mode: 'no-cors' })) ? 'cors' : 'down';
}
