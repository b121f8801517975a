import type { InlineConfig } from 'vite';
import { createPageBuildConfig } from '../../apps/cli/build/page.ts';
import { framedPagesPlugin } from './framed-pages.ts';
import { secretlintBrowserPlugin } from './secretlint.ts';

/** The Vite config that builds the desktop page from the source, without the prebuilt library. */
export const createSourcePageConfig = (outputDirectory: string): InlineConfig =>
  createPageBuildConfig('apps/desktop', outputDirectory, secretlintBrowserPlugin, framedPagesPlugin);
