import type { Plugin } from 'vite';

const EMPTY_MODULE_ID = '\0unused-by-the-secret-scan';

/**
 * The only secretlint rule that reads the file system never runs, so its Node modules and crypto library are
 * stubbed out.
 */
export const secretlintBrowserPlugin: Plugin = {
  name: 'secretlint-for-browsers',
  enforce: 'pre',
  resolveId(source, importer, { kind }) {
    const isUnused = source.startsWith('node:') || kind === 'dynamic-import';
    return isUnused && importer?.includes('/secretlint-rule-preset-recommend/') ? EMPTY_MODULE_ID : undefined;
  },
  load: (id) => (id === EMPTY_MODULE_ID ? 'export default {};' : undefined),
};
