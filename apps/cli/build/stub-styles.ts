import type { Plugin } from 'vite';

const EMPTY_STYLES_ID = '\0no-styles';

/** Stubs CSS imports, so that a plugin's declarations can be loaded in Node. */
export const stubStylesPlugin: Plugin = {
  name: 'without-styles',
  enforce: 'pre',
  resolveId: (id) => (/\.css(?:\?|$)/.test(id) ? EMPTY_STYLES_ID : undefined),
  load: (id) => (id === EMPTY_STYLES_ID ? 'export default "";' : undefined),
};
