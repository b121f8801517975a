import { manifest as artifacts } from '../../plugins/artifacts/contract.ts';
import { manifest as browserBridge } from '../../plugins/browser-bridge/contract.ts';
import { manifest as livePatch } from '../../plugins/live-patch/contract.ts';
import { DEFAULT_FACULTIES, WAIT_TOOL } from '../../plugins/mcp/contract.ts';
import { manifest as storage } from '../../plugins/storage/contract.ts';
import { listTools, type Tool } from '../../plugins/tool-firewall/contract.ts';

/** Derived from the manifests alone, so that a client can list tools before any tab is open. */
export function getDefaultTools(extraFaculties: readonly string[]): Tool[] {
  const facultyNames = [...DEFAULT_FACULTIES, ...extraFaculties];
  const faculties = [livePatch, artifacts, browserBridge, storage].flatMap(
    ({ provides }) => provides.faculties,
  );
  return [...listTools(faculties.filter(({ name }) => facultyNames.includes(name))), WAIT_TOOL];
}
