import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import AxeBuilder from '@axe-core/playwright';
import { test as unguardedTest } from '@playwright/test';
import { lookup } from 'mrmime';
import sirv from 'sirv';
import { build, mergeConfig } from 'vite';
import { serveDesktop } from '../../apps/cli/serve.ts';
import { createSourcePageConfig } from '../../tools/vite/source-page.ts';
import { guide } from '../../plugins/artifacts/kinds/web/guide.ts';
import { createHostileSite } from '../hosts/web-hostile.js';
import { CORPUS_DIRECTORY, hasCorpus } from '../support/corpus.ts';
import { expect, guardedTest as test } from '../support/desktop.ts';

test.describe.configure({ mode: 'default' });

const DOT_SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"><circle r="9"/></svg>';
const SITE = {
  'index.html': `<!doctype html><html lang="en"><meta charset="utf-8"><link rel="stylesheet" href="css/site.css?v=2">
    <style>/* <b> */ @media (width <4000px) { #title::after { content: "<b> é" } } p { background: url('data:image/svg+xml,${DOT_SVG}') }</style>
    <body class="home"><h1 id="title" style="letter-spacing: 3px">Café</h1><a href="#end">To the end</a> <a href="pages/about.html">About</a>
    <img src="art/my%20dot.svg" alt="Dot"><img srcset="art/my%20dot.svg 2x, gone.png 3x" alt="Half"><my-card>Card</my-card>
    <svg width="20" height="20"><defs><rect id="box" width="9" height="9"/></defs><use href="#box"/></svg>
    <p id="end">End</p>`,
  'pages/about.html':
    '<!doctype html><link rel="stylesheet" href="/css/site.css"><h1>About us</h1><img src="../art/my dot.svg">',
  'css/site.css': `@import "parts/base.css" layer(base); @import url(parts/print.css) print;
    @font-face { font-family: Own; src: url(../own.woff2) format("woff2") }
    h1 { display: inline-block; font-family: Own; &::before { content: url("../art/my dot.svg") } } #end { margin-top: 2000px }`,
  'css/parts/base.css':
    '@import "../site.css"; h1 { color: teal; font-family: serif } .home my-card { display: grid }',
  'css/parts/print.css': 'h1 { color: red }',
  'art/my dot.svg': DOT_SVG,
  'own.woff2': readFileSync('node_modules/@fontsource-variable/inter/files/inter-latin-wght-normal.woff2'),
};

const getServerUrl = (server) => `http://127.0.0.1:${server.address().port}`;
const servers = [];
async function startServer(handler) {
  const server = createServer(handler);
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

let outputDirectory;
let desktopServer;

test.beforeAll(async () => {
  outputDirectory = mkdtempSync(join(tmpdir(), 'web-artifact-'));
  const harness = {
    root: 'tests/hosts',
    logLevel: 'error',
    build: { rolldownOptions: { input: resolve('tests/hosts/web-harness.html') } },
  };
  await build(mergeConfig(createSourcePageConfig(join(outputDirectory, 'desktop')), harness));
  writeFileSync(join(outputDirectory, 'desktop/index.html'), '');
  desktopServer = await serveDesktop(join(outputDirectory, 'desktop'), 0);
  servers.push(desktopServer);
});
test.afterAll(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
  rmSync(outputDirectory, { recursive: true });
});

async function renderArtifact(page, kind, files) {
  if (page.url() === 'about:blank') await page.goto(`${getServerUrl(desktopServer)}/web-harness.html`);
  const encodedFiles = Object.entries(files).map(([path, content]) => [
    path,
    Buffer.from(content).toString('base64'),
  ]);
  await page.evaluate((args) => window.show(...args), [kind, encodedFiles]);
  return page.frameLocator('iframe').frameLocator('iframe');
}

/** Returns the computed style and size of every element. URLs are omitted, since they differ by design. */
function getComputedLayout(root) {
  return root.locator('html').evaluate(async (html) => {
    await document.fonts.ready;
    return [html, ...html.querySelectorAll('body, body *')].map((node) => {
      const style = getComputedStyle(node);
      const { width, height } = node.getBoundingClientRect();
      const values = [...style].map((name) => [
        name,
        style.getPropertyValue(name).replace(/url\(".*"\)/g, 'url()'),
      ]);
      return { tag: node.localName, box: [width, height], ...Object.fromEntries(values) };
    });
  });
}

async function expectSameRendering(page, files) {
  const site = await startServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url, 'http://localhost').pathname.slice(1));
    response
      .writeHead(files[path] ? 200 : 404, { 'content-type': `${lookup(path)}; charset=utf-8` })
      .end(files[path]);
  });
  await renderArtifact(page, 'web', { 'index.html': guide.example.content });
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  const preview = await renderArtifact(page, 'web', files);
  const directPage = await page.context().newPage();
  const { width, height } = await page.locator('iframe').boundingBox();
  await directPage.setViewportSize({ width, height });
  for (const path of Object.keys(files).filter((name) => name.endsWith('.html'))) {
    await directPage.goto(`${getServerUrl(site)}/${path}`);
    const expected = await getComputedLayout(directPage);
    const picker = page.getByLabel('Page');
    if ((await picker.inputValue()) !== path) await picker.selectOption(path);
    await expect(async () => expect(await getComputedLayout(preview)).toEqual(expected)).toPass({
      timeout: 15_000,
    });
  }
  expect(requests.filter((url) => !url.startsWith('data:'))).toEqual([
    `${getServerUrl(desktopServer)}/artifact-preview.html`,
  ]);
}

test('a site with imports, images and a font renders as it does when opened directly', async ({ page }) => {
  await expectSameRendering(page, SITE);
});

test('a style sheet that is pinned by its hash still applies', async ({ page }) => {
  const css = '/* Pinned */ h1 { color: teal; font-family: "A B", serif }';
  const integrity = `sha256-${createHash('sha256').update(css).digest('base64')}`;
  await expectSameRendering(page, {
    'index.html': `<!doctype html><link rel="stylesheet" href="a.css" integrity="${integrity}"><h1>Title</h1>`,
    'a.css': css,
  });
});

for (const name of ['mdn-beginner', 'mdn-birdwatching', 'clean-blog']) {
  test(`${name} renders as it does when opened directly, and requests nothing`, async ({ page }) => {
    test.skip(!hasCorpus);
    const root = join(CORPUS_DIRECTORY, 'web', name);
    const paths = readdirSync(root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => relative(root, join(entry.parentPath, entry.name)));
    await expectSameRendering(
      page,
      Object.fromEntries(paths.map((path) => [path, readFileSync(join(root, path))])),
    );
  });
}

test('the toolbar switches pages and widths, and only fragment links navigate', async ({ page }) => {
  await page.setViewportSize({ width: 800, height: 600 });
  const preview = await renderArtifact(page, 'web', { ...SITE, 'old.html': Buffer.from('%PDF-1.7') });
  await expect(page.getByText('1 file not loaded')).toHaveAttribute('title', /gone\.png/);
  await preview.getByText('About').click();
  await preview.getByText('To the end').click();
  await expect(preview.locator('#end')).toBeInViewport();
  for (const [name, width] of Object.entries({ Phone: 390, Tablet: 768, Desktop: 1280, Fit: 800 })) {
    await page.getByRole('button', { name }).click();
    await expect.poll(() => preview.locator('html').evaluate(() => innerWidth)).toBe(width);
    expect((await page.locator('iframe').boundingBox()).width).toBeCloseTo(Math.min(width, 800));
  }
  await page.getByLabel('Page').selectOption('old.html');
  await expect(page.getByRole('status')).toContainText('"old.html" is not text');
  await expect(page.locator('iframe')).toBeHidden();
  await page.getByLabel('Page').selectOption('pages/about.html');
  await expect(preview.locator('h1')).toHaveText('About us');
  await expect(page.locator('h1')).toHaveCount(0);
});

test('style sheets whose imports expand exponentially are rejected', async ({ page }) => {
  const sheets = Array.from({ length: 20 }, (_, level) => [
    `${level}.css`,
    `@import "${level + 1}.css";`.repeat(9),
  ]);
  await renderArtifact(page, 'web', {
    'index.html': '<link rel="stylesheet" href="0.css">',
    ...Object.fromEntries(sheets),
  });
  await expect(page.getByRole('status')).toContainText('too many times');
});

// Runs without the request guard: interception would hide connections, and the wrapper's CSP reports each
// request that it blocks.
unguardedTest(
  'a hostile site opens no connection, runs no script and cannot navigate',
  async ({ page, context }) => {
    let connectionCount = 0;
    const canaryServer = (await startServer((_, response) => response.end())).on(
      'connection',
      () => connectionCount++,
    );
    const files = createHostileSite(getServerUrl(canaryServer));
    await renderArtifact(page, 'web', { 'index.html': guide.example.content });
    const requestedUrls = [];
    desktopServer.on('request', ({ url }) => requestedUrls.push(url));
    const preview = await renderArtifact(page, 'web', files);

    await expect(preview.locator('h1')).toHaveCSS('color', 'rgb(1, 2, 3)');
    for (const name of ['Plain', 'Popup', 'Download', 'Script', 'Relative', 'Empty', 'Send', 'Drawn'])
      await preview.getByText(name, { exact: true }).click();
    await expect(
      preview.locator(
        'script, iframe, object, embed, base, [onload], [onerror], [http-equiv], [target], [ping], [action], [formaction]',
      ),
    ).toHaveCount(0);
    await expect(page.locator('iframe')).toHaveAttribute('sandbox', 'allow-scripts');
    await expect(page.frameLocator('iframe').locator('iframe')).toHaveAttribute('sandbox', '');
    expect(await preview.locator('h1').evaluate(() => origin)).toBe('null');
    expect(context.pages()).toHaveLength(1);
    expect(requestedUrls.filter((url) => url !== '/favicon.ico')).toEqual(['/artifact-preview.html']);
    expect(connectionCount).toBe(0);

    // Positive control: outside the sandbox, the same page does connect to `canaryServer`.
    await (await context.newPage()).setContent(files['index.html'], { waitUntil: 'commit' });
    await expect.poll(() => connectionCount).toBeGreaterThan(0);
  },
);

test('the embed build finds its wrapper under a sub-path, and the library build ships it', async ({
  page,
}) => {
  const entry = resolve('tests/hosts/web-harness.js');
  await build({
    configFile: 'tools/vite.embed.ts',
    root: 'tests/hosts',
    logLevel: 'error',
    build: { outDir: join(outputDirectory, 'embed'), rolldownOptions: { input: entry } },
  });
  const serveFiles = sirv(join(outputDirectory, 'embed'));
  const host = await startServer((request, response) => {
    if (!request.url.startsWith('/vendor/os/'))
      return void response
        .setHeader('content-type', 'text/html')
        .end('<script type="module" src="/vendor/os/web-harness.js"></script>');
    request.url = request.url.slice('/vendor/os'.length);
    serveFiles(request, response);
  });
  await page.goto(getServerUrl(host));
  await expect((await renderArtifact(page, 'web', SITE)).locator('h1')).toHaveCSS(
    'color',
    'rgb(0, 128, 128)',
  );

  await build({
    configFile: 'tools/vite.library.ts',
    logLevel: 'error',
    build: {
      outDir: join(outputDirectory, 'library'),
      rolldownOptions: { input: 'plugins/artifacts/kinds/web/render.ts' },
    },
  });
  const wrapperDirectory = join(outputDirectory, 'library/plugins/artifacts/kinds/web/wrapper');
  const [, wrapperPath] = /new URL\("(.*?)", import\.meta\.url\)/.exec(
    readFileSync(join(wrapperDirectory, readdirSync(wrapperDirectory)[0]), 'utf8'),
  );
  expect(readFileSync(join(wrapperDirectory, wrapperPath), 'utf8')).toContain("script-src 'sha256-");
});

for (const colorScheme of ['light', 'dark']) {
  test(`${colorScheme}: each kind, and the secret scan, works under the desktop’s CSP and passes axe`, async ({
    page,
  }) => {
    await page.emulateMedia({ colorScheme });
    const code = '// Sum\nclass Till { total = add(1, "2"); }\n';
    for (const [kind, files, selector] of [
      [
        'document',
        { 'a.md': `# A\n\n- [x] ![Dot](d.svg)\n\n|b|\n|-:|\n|1|\n\n~~~js\n${code}`, 'd.svg': DOT_SVG },
        'img',
      ],
      ['code', { 'a.ts': code }, '.syntax-type'],
      ['data', { 'a.json': '{"a": [1, "b"]}' }, '.json-leaf'],
      ['web', SITE, 'iframe'],
    ]) {
      await renderArtifact(page, kind, files);
      await expect(page.locator(selector).first()).toBeVisible();
      const { violations } = await new AxeBuilder({ page })
        .setLegacyMode()
        .options({ iframes: false })
        .withTags(['wcag2a', 'wcag2aa'])
        .analyze();
      expect(violations).toEqual([]);
    }
    expect(await page.evaluate(() => window.findSecret(`ghp_${'aB3'.repeat(12)}`))).toEqual({
      kind: 'GitHub token',
      line: 1,
    });
  });
}
