import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { build, type Plugin, type Rolldown } from 'vite';
import { SANDBOX_PAGE, WEB_PREVIEW_PAGE } from '../../lib/network/content-security-policy.ts';

/** Each page's template, by its output file name. */
const TEMPLATE_PATHS = new Map([
  [WEB_PREVIEW_PAGE, 'plugins/artifacts/kinds/web/wrapper/page.html'],
  [SANDBOX_PAGE, 'plugins/sandbox/frame/page.html'],
]);

/** Emits each opaque-origin page as a single file, resolved relative to the module that imports it. */
export const framedPagesPlugin: Plugin = {
  name: 'framed-pages',
  enforce: 'pre',
  async load(id) {
    const page = TEMPLATE_PATHS.entries().find(([, path]) => id.endsWith(`/${path}?url`));
    if (!page) return undefined;
    const [fileName, templatePath] = page;
    if (this.environment.mode === 'dev') return `export default '/${fileName}';`;
    const source = await renderPage(templatePath);
    return `export default import.meta.ROLLUP_FILE_URL_${this.emitFile({ type: 'asset', fileName, source })};`;
  },
  configureServer({ middlewares }) {
    for (const [fileName, templatePath] of TEMPLATE_PATHS)
      middlewares.use(`/${fileName}`, (_, response, next) => {
        renderPage(templatePath).then(
          (html) => response.setHeader('Content-Type', 'text/html').end(html),
          next,
        );
      });
  },
};

/** Inlines the page's script, so that its Content Security Policy can forbid every request. */
async function renderPage(templatePath: string): Promise<string> {
  const script = await bundleScript(join(dirname(templatePath), 'main.ts'));
  return (await readFile(templatePath, 'utf8'))
    .replace('%SCRIPT_HASH%', `sha256-${createHash('sha256').update(script).digest('base64')}`)
    .replace(/<!--.*-->/, () => `<script>${script}</script>`);
}

async function bundleScript(input: string): Promise<string> {
  const { output } = (await build({
    configFile: false,
    logLevel: 'warn',
    build: { write: false, rolldownOptions: { input, output: { format: 'iife' } } },
  })) as Rolldown.RolldownOutput;
  // Escape `</script` and `<!--`, which would close the script element early or prevent it from closing.
  return output[0].code.replace(/<(?=!--|\/script)/gi, '\\x3c');
}
