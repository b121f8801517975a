/** `https://example.com`, `example.com` for any scheme and port, or `*.example.com` for that host and its subdomains. */
const ORIGIN_PATTERN = /^(?:(https?):\/\/)?(\*\.)?([^/?#@*\s]+)\/?$/i;

/** Returns an origin predicate, or undefined if `pattern` is malformed. */
export function compileOriginPattern(pattern: string): ((origin: string) => boolean) | undefined {
  const [, scheme, wildcard, authority] = ORIGIN_PATTERN.exec(pattern) ?? [];
  const expected = authority === undefined ? null : URL.parse(`${scheme ?? 'https'}://${authority}`);
  if (!expected) return undefined;
  const matchesAnyPort = scheme === undefined && !/:\d+$/.test(authority ?? '');
  return (origin) => {
    const actual = URL.parse(origin);
    if (!actual || (scheme !== undefined && actual.protocol !== expected.protocol)) return false;
    if (!matchesAnyPort && getPort(actual) !== getPort(expected)) return false;
    // A trailing dot (fully qualified name) denotes the same host.
    const hostname = actual.hostname.replace(/\.$/, '');
    return (
      hostname === expected.hostname || (wildcard !== undefined && hostname.endsWith(`.${expected.hostname}`))
    );
  };
}

function getPort({ port, protocol }: URL): string {
  return port || (protocol === 'https:' ? '443' : '80');
}
