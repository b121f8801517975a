import { resolve } from 'node:path';
import type { InlineConfig, Plugin } from 'vite';
import { CONTENT_SECURITY_POLICY, FRAMED_PAGES } from '../../../lib/network/content-security-policy.ts';
import { createBaseConfig } from './library.ts';
import { LICENSES_FILENAME } from './licenses.ts';
import { createServiceWorkerPlugin } from './service-worker.ts';

/** Injects the policy as a `<meta>` tag, so that it applies on any static host. */
const contentSecurityPolicyPlugin: Plugin = {
  name: 'content-security-policy',
  // The policy forbids the inline styles that hot reload uses.
  apply: 'build',
  transformIndexHtml: () => [
    {
      tag: 'meta',
      attrs: { 'http-equiv': 'Content-Security-Policy', content: CONTENT_SECURITY_POLICY },
      injectTo: 'head-prepend',
    },
  ],
};

/**
 * The Vite config for the desktop page. `pageDirectory` is `apps/desktop`, either in the source or in the
 * prebuilt library.
 */
export function createPageBuildConfig(
  pageDirectory: string,
  outputDirectory: string,
  ...plugins: Plugin[]
): InlineConfig {
  return {
    ...createBaseConfig(
      ...plugins,
      createServiceWorkerPlugin(resolve(pageDirectory, 'service-worker')),
      contentSecurityPolicyPlugin,
    ),
    root: resolve(pageDirectory),
    base: './',
    build: {
      outDir: resolve(outputDirectory),
      emptyOutDir: true,
      assetsInlineLimit: 0,
      chunkSizeWarningLimit: 1000,
      modulePreload: { polyfill: false },
      license: { fileName: LICENSES_FILENAME },
      rolldownOptions: {
        // Two bundled libraries trigger this warning, and the user cannot change them.
        checks: { ineffectiveDynamicImport: false },
        output: {
          // The server and the service worker identify the framed pages by their paths.
          assetFileNames: ({ names }) =>
            names.find((name) => FRAMED_PAGES.includes(name)) ?? 'assets/[name]-[hash][extname]',
        },
      },
    },
  };
}
