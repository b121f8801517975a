import packageJson from '../package.json' with { type: 'json' };

/** Determines the extension's id. It is public, and nothing is signed with it. */
const PUBLIC_KEY =
  'MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAq8l5vhxCZDIiHDH1VQMPdJtD66zmxDJQIYuz6fdk9H8QDYFkCwUdd8ZinouSE38bV9/1mVXNLfn4LNwp1VfHDCsza+l3e36E1SdVEvoWGWdiR566pP/9b23GX613u2U6iyDPmhS+lDXAAAYttQ8vfeUVEI3YuxLrij4dpBbqK3I4ZunC4+vT/q/5IZBAWc6pGb6xVKMyZx0P89suGsyQIXlGNc5Kh1M9eCWtI0LnpCS/PfDqs7NzofYuEcXAm1ciuobWosiyPwmFNRdfAsl1ck9Bif50Dxmzcs4UGU0jBNv6/dt9pgZwOOroFxj/Ut6FtO+MSJbkpjt2sFWHmbXetQIDAQAB';
const LOOPBACK_PATTERNS = ['http://localhost/*', 'http://127.0.0.1/*'];

/** `origins` are additional origins from which an OS page may request pairing. */
export function createExtensionManifest(origins: readonly string[]): chrome.runtime.ManifestV3 {
  const icons = { 128: 'icon.png' };
  return {
    manifest_version: 3,
    name: 'WebGPU OS',
    version: packageJson.version,
    description: 'Lets your agents read and change the tabs that you share, one approved action at a time.',
    key: PUBLIC_KEY,
    minimum_chrome_version: '140',
    icons,
    action: { default_popup: 'popup.html', default_icon: icons },
    background: { service_worker: 'worker.js' },
    // Without `unlimitedStorage`, the browser may evict the key that encrypts the providers' API keys.
    permissions: ['scripting', 'storage', 'tabs', 'unlimitedStorage', 'userScripts'],
    host_permissions: LOOPBACK_PATTERNS,
    optional_host_permissions: ['http://*/*', 'https://*/*'],
    // With no "ids", no other extension can connect.
    externally_connectable: { matches: [...LOOPBACK_PATTERNS, ...origins.map(toMatchPattern)] },
    content_security_policy: {
      extension_pages: "default-src 'self'; connect-src http: https:; frame-ancestors 'none'",
    },
  };
}

function toMatchPattern(origin: string): string {
  const url = URL.parse(origin);
  if (url?.protocol !== 'https:' || origin.includes('*'))
    throw new Error(`"${origin}" is not one HTTPS origin, such as https://os.example.com.`);
  return `${url.origin}/*`;
}
