import { describeIssues, OsError, type Manifest } from '../../microkernel/index.ts';
import { getInputSchema } from '../tool-firewall/contract.ts';
import { PackageManifest, WINDOW_SERVICE_ID } from './records.ts';

/**
 * Converts a plugin manifest to a package manifest. Throws `invalid-input` naming any field that the sandbox
 * does not support.
 */
export function toPackageManifest({ id, title, domains, trees, provides, uses }: Manifest): PackageManifest {
  const rejectField = (field: string, reason: string): never => {
    throw new OsError('invalid-input', `${field}: ${reason}.`);
  };
  if (trees.length > 0) rejectField('trees', 'a sandboxed plugin keeps its data through file syscalls');
  if (provides.services.length > 0)
    rejectField('provides.services', 'a sandboxed plugin offers only syscalls');
  if (provides.faculties.length > 0)
    rejectField('provides.faculties', 'its syscalls reach agents through the plugins Faculty');
  const unsupportedIndex = uses.services.findIndex(({ name }) => name !== WINDOW_SERVICE_ID);
  if (unsupportedIndex !== -1)
    rejectField(`uses.services[${unsupportedIndex}]`, 'PluginWindow is the only service in the sandbox');
  const parsed = PackageManifest.safeParse({
    format: 'webgpu-os-plugin',
    version: 1,
    id,
    title,
    domains,
    window: [...uses.services, ...uses.optional].some(({ name }) => name === WINDOW_SERVICE_ID),
    uses: uses.syscalls.map(({ syscall, targets }) => ({ syscall: syscall.name, targets })),
    tools: provides.syscalls.map((syscall) => ({
      name: syscall.name,
      summary: syscall.summary,
      inputSchema: getInputSchema(syscall),
    })),
  });
  if (parsed.success) return parsed.data;
  throw new OsError(
    'invalid-input',
    describeIssues(parsed.error)
      .replaceAll('tools[', 'provides.syscalls[')
      .replaceAll('uses[', 'uses.syscalls['),
  );
}
