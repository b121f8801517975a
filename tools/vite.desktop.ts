// Builds the default desktop, and serves it with hot reload for `npm run dev`.
import prefresh from '@prefresh/vite';
import { defineConfig, mergeConfig } from 'vite';
import { createSourcePageConfig } from './vite/source-page.ts';

export default defineConfig(({ command }) =>
  mergeConfig(
    createSourcePageConfig('dist/desktop'),
    command === 'serve' ? { logLevel: 'info', plugins: [prefresh()] } : {},
  ),
);
