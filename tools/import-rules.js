// An oxlint plugin that enforces one-way dependencies between layers. See docs/architecture.md for the
// rationale.
import { dirname, relative, resolve, sep } from 'node:path';

const ROOT = resolve(import.meta.dirname, '..');
/** These choose which plugins and apps run, so they alone may import factories. */
const COMPOSITION_ROOTS = [
  'apps/desktop/define.ts',
  'apps/desktop/enabled.ts',
  'apps/embed/testing/index.ts',
  'apps/embed/index.ts',
  'apps/embed/artifacts.ts',
  'apps/embed/browser-bridge.ts',
  'apps/embed/mcp.ts',
];
/** The CLI parses manifests, backups and packages with the same code as the page. */
const CLI_ALLOWED_IMPORTS = [
  'apps/desktop/enabled.ts',
  'plugins/artifacts/repository.ts',
  'plugins/sandbox/package.ts',
  'plugins/storage/backup/archive.ts',
];
const ENGINE_ENTRIES = [
  'plugins/live-patch/engine/index.ts',
  'plugins/live-patch/engine/editor.ts',
  'plugins/live-patch/engine/inspect/index.ts',
];
/** The page runtime runs these definitions, and the contract would add the kernel to its bundle. */
const ACTION_REGISTRY = 'plugins/browser-bridge/actions/index.ts';

/** The extension sends model requests with the same code as the page. */
const MODEL_PORT_ALLOWED_IMPORTS = [
  'plugins/browser-bridge/model-protocol.ts',
  'plugins/models/list-models.ts',
  'plugins/models/send.ts',
];

/**
 * @param {string} from The importing file, relative to the project.
 * @param {string} to The imported file, likewise.
 * @returns {string | undefined} The rule that the import breaks.
 */
export function findViolatedRule(from, to) {
  const [fromLayer, fromUnit] = from.split('/');
  const [toLayer, toUnit, ...toRest] = to.split('/');
  const toFile = toRest.join('/');
  if (['tests', 'tools', 'docs'].includes(fromLayer ?? '') || !fromUnit || /\.test\.tsx?$/.test(from))
    return undefined;
  if (fromLayer === 'microkernel' || fromLayer === 'lib')
    return toLayer === fromLayer ? undefined : `${fromLayer} imports nothing outside itself`;
  if (toLayer === 'lib' || to === 'package.json') return undefined;
  if (from.startsWith('plugins/live-patch/engine/')) {
    return to.startsWith('plugins/live-patch/engine/') ? undefined : 'the engine imports only itself and lib';
  }
  if (toLayer === 'microkernel')
    return toUnit === 'index.ts' ? undefined : 'import the microkernel through its index';
  if (toLayer === fromLayer && (toUnit === fromUnit || fromLayer === 'extension')) return undefined;
  if (fromLayer === 'extension' && ENGINE_ENTRIES.includes(to)) return undefined;
  if (fromLayer === 'extension' && to === ACTION_REGISTRY) return undefined;
  if (from.startsWith('extension/worker/models/') && MODEL_PORT_ALLOWED_IMPORTS.includes(to))
    return undefined;
  if (toLayer !== 'plugins' && !(toLayer === 'apps' && fromLayer === 'apps'))
    return `${fromLayer} cannot import ${toLayer}`;
  if (toFile === 'contract.ts' || (toFile === 'index.ts' && COMPOSITION_ROOTS.includes(from)))
    return undefined;
  if (from.startsWith('apps/cli/') && (toFile === 'records.ts' || CLI_ALLOWED_IMPORTS.includes(to)))
    return undefined;
  return `import only the contract of ${toLayer}/${toUnit}`;
}

/** @typedef {{ source?: { value?: unknown } | null }} Importer */

export default {
  meta: { name: 'layers' },
  rules: {
    'one-way': {
      /** @param {{ filename: string, report(problem: { node: Importer, message: string }): void }} context */
      create(context) {
        const toProjectPath = (/** @type {string} */ path) => relative(ROOT, path).replaceAll(sep, '/');
        const checkImport = (/** @type {Importer} */ node) => {
          const specifier = node.source?.value;
          if (typeof specifier !== 'string' || !specifier.startsWith('.')) return;
          const message = findViolatedRule(
            toProjectPath(context.filename),
            toProjectPath(resolve(dirname(context.filename), specifier)),
          );
          if (message) context.report({ node, message });
        };
        return {
          ImportDeclaration: checkImport,
          ImportExpression: checkImport,
          ExportAllDeclaration: checkImport,
          ExportNamedDeclaration: checkImport,
        };
      },
    },
  },
};
