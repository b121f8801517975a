// Local Network Access: a browser prompts before a public page connects to loopback or a private network.

type AddressSpace = 'loopback' | 'local' | 'public';

const LOOPBACK_HOST = /^((.+\.)?localhost|127(\.\d+){3}|\[::1\])$/;
const LOCAL_HOST =
  /^((10\.\d+|192\.168|169\.254|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\.\d+\.\d+|\[f(e80|[cd][\da-f]{2}):.+|.+\.local)$/;

export const LOCAL_NETWORK_PROMPT_MESSAGE =
  'The browser is asking whether this page may reach your computer or local network. Press Allow, beside the address bar.';
export const LOCAL_NETWORK_PERMISSION_HINT =
  'Allow local network access in the site settings, beside the address bar. The browser offers that only to a page on HTTPS.';

function getAddressSpace(hostname: string): AddressSpace {
  if (LOOPBACK_HOST.test(hostname)) return 'loopback';
  return LOCAL_HOST.test(hostname) ? 'local' : 'public';
}

/** The state of the permission that a request to `url` needs, or `granted` if it needs none. */
export async function getLocalNetworkPermission(
  url: string,
  pageHostname: string = location.hostname,
): Promise<PermissionState> {
  const target = getAddressSpace(URL.parse(url)?.hostname ?? '');
  const page = getAddressSpace(pageHostname);
  // The state is `prompt` even on a page that is never prompted.
  if (target === 'public' || page === 'loopback' || page === target) return 'granted';
  // The second name is that of browsers with one permission for both address spaces. An unknown name rejects.
  for (const name of [`${target}-network`, 'local-network-access']) {
    const status = await navigator.permissions.query({ name: name as PermissionName }).catch(() => undefined);
    if (status) return status.state;
  }
  return 'granted';
}
