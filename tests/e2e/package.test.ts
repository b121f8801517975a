// Installs the package into empty directories, as an integrator would, and uses only the installed copy.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdir, mkdtemp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import sirv from 'sirv';
import manifest from '../../package.json' with { type: 'json' };
import { runProcess } from '../support/command.ts';
import { createDesktopDriver, expect, test } from '../support/desktop.ts';
import { createEditingSteps, HEADER_PATCH, scriptModel } from '../support/mock-model.ts';

test.describe.configure({ timeout: 15 * 60_000 });

const MAX_INSTALLED_BYTES = 30_000_000;
const MAX_INSTALLED_PACKAGES = 25;

const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(?:npm_(?:package|lifecycle|config_local)|NODE_ENV|FORCE_COLOR)/.test(name),
  ),
);
const cleanUps = [];
test.afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).toReversed()) await cleanUp();
});

async function runInDirectory(cwd, program, ...args) {
  const { code, stdout, stderr } = await runProcess(program, args, { cwd, env });
  expect(code, `${program} ${args.join(' ')}\n${stdout}\n${stderr}`).toBe(0);
  return stdout;
}

/** Copies the checkout without `excludedPaths`, and creates an empty project next to it. */
async function createWorkspace(...excludedPaths) {
  const root = await mkdtemp(join(tmpdir(), 'webgpu-os-package-'));
  cleanUps.push(() => rm(root, { recursive: true, force: true }));
  const [checkout, project] = [join(root, 'checkout'), join(root, 'project')];
  const skippedNames = ['node_modules', '.git', 'test-results'];
  await cp('.', checkout, {
    recursive: true,
    filter: (path) => !skippedNames.includes(basename(path)) && !excludedPaths.includes(path),
  });
  await mkdir(project);
  await runInDirectory(project, 'npm', 'init', '--yes', '--init-type', 'module');
  const installPackages = (...specs) =>
    runInDirectory(project, 'npm', 'install', '--prefer-offline', '--no-audit', ...specs);
  return {
    root,
    checkout,
    project,
    install: installPackages,
    npx: (...args) => runInDirectory(project, 'npx', '--no', '--', ...args),
  };
}

async function packTarball({ root, checkout }) {
  await runInDirectory(checkout, 'npm', 'pack', '--ignore-scripts', '--pack-destination', root);
  return join(root, `webgpu-os-${manifest.version}.tgz`);
}

/** Sums file sizes, since disk usage depends on the file system's block size. */
async function measureInstallation(project) {
  const directory = join(project, 'node_modules');
  const { packages } = JSON.parse(await readFile(join(directory, '.package-lock.json'), 'utf8'));
  let byteCount = 0;
  for (const entry of await readdir(directory, { recursive: true, withFileTypes: true }))
    if (entry.isFile()) byteCount += (await stat(join(entry.parentPath, entry.name))).size;
  return { packageCount: Object.keys(packages).length, byteCount };
}

async function runMainWorkflow(page, project, ...serveArgs) {
  const server = spawn(join(project, 'node_modules/.bin/webgpu-os'), ['serve', '--port', '0', ...serveArgs], {
    cwd: project,
    env,
  });
  cleanUps.push(() => server.kill());
  await page.goto(/http:\S+/.exec(String(await once(server.stdout, 'data')))[0]);
  const desktop = createDesktopDriver(page);
  await desktop.keep(HEADER_PATCH);
  await page.reload();
  await expect(desktop.header).toHaveText('System status');
  await (
    await desktop.raiseWindow('Patch History')
  )
    .getByRole('button', { name: 'Undo', exact: true })
    .click();
  await expect(desktop.header).toHaveText('Dashboard');
}

/** A plain file server, with none of the product's headers. */
async function serveDirectory(directory, prefix = '') {
  const serveFiles = sirv(directory, { dev: true });
  const server = createServer((request, response) =>
    request.url.startsWith(`${prefix}/`)
      ? serveFiles(Object.assign(request, { url: request.url.slice(prefix.length) }), response)
      : response.writeHead(404).end(),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUps.push(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}${prefix}/`;
}

test('from a git URL, the package builds itself and runs the main workflow', async ({ page }) => {
  const { checkout, project, install: installPackages } = await createWorkspace('dist');
  const runGit = (...args) =>
    runInDirectory(checkout, 'git', '-c', 'user.name=Test', '-c', 'user.email=test@localhost', ...args);
  for (const args of [['init'], ['add', '.'], ['commit', '--message', 'Everything']]) await runGit(...args);
  await installPackages(`git+${pathToFileURL(checkout).href}`);
  await runMainWorkflow(page, project);
});

test('from a tarball alone, the package is at most 30 MB and 25 packages, and runs the main workflow', async ({
  page,
}) => {
  const workspace = await createWorkspace();
  const { project, npx } = workspace;
  await workspace.install(await packTarball(workspace));
  const { packageCount, byteCount } = await measureInstallation(project);
  console.log(`Installed ${packageCount} packages, ${(byteCount / 1e6).toFixed(1)} MB.`);
  expect(packageCount).toBeLessThanOrEqual(MAX_INSTALLED_PACKAGES);
  expect(byteCount).toBeLessThanOrEqual(MAX_INSTALLED_BYTES);
  await runMainWorkflow(page, project);

  const packageDirectory = join(project, 'node_modules/webgpu-os');
  const runCommand = (...args) =>
    runProcess(process.execPath, [join(packageDirectory, manifest.bin['webgpu-os']), ...args], {
      cwd: project,
      env,
    });

  await test.step('the command needs no other package', async () => {
    expect(await npx('webgpu-os', 'audit', '--json')).toBe(await readFile('docs/authority.json', 'utf8'));
    // Each command lazy-loads its chunks. Only those of `build` and `pack` may fail to load.
    await writeFile(
      join(project, 'load-chunks.js'),
      (await readdir(join(packageDirectory, 'dist/cli/assets')))
        .map((name) => `await import('./node_modules/webgpu-os/dist/cli/assets/${name}').catch(report);`)
        .join('\n') + '\nfunction report(error) { console.log(error.message.split(" imported")[0]); }',
    );
    const errors = (await runInDirectory(project, process.execPath, 'load-chunks.js')).trim().split('\n');
    expect(new Set(errors)).toEqual(new Set(["Cannot find package 'vite'"]));
  });

  await test.step('the library and its types need no other package', async () => {
    // `ai-sdk` adapts to the host's `ai`.
    const specifiers = Object.keys(manifest.exports)
      .filter((subpath) => !['./ai-sdk', './package.json'].includes(subpath))
      .map((subpath) => subpath.replace('.', manifest.name));
    const writeImports = (name, list) =>
      writeFile(
        join(project, name),
        list.map((id, index) => `export * as entry${index} from '${id}';`).join('\n'),
      );
    await writeImports('entries.ts', specifiers);
    const compilerOptions = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'esnext'];
    await runInDirectory(project, resolve('node_modules/.bin/tsc'), ...compilerOptions, 'entries.ts');
    // The desktop and its apps import stylesheets, so they need a bundler.
    await writeImports(
      'entries.js',
      specifiers.filter((id) => !/\/(?:desktop|apps)\b/.test(id)),
    );
    await runInDirectory(project, process.execPath, 'entries.js');
  });

  await test.step('each bundle ships the licences of its libraries', async () => {
    for (const [directory, library] of [
      ['cli', 'commander'],
      ['desktop', '@fontsource-variable/inter'],
      ['embed', 'dompurify'],
      ['extension', 'zod'],
      ['lib', '@fontsource-variable/inter'],
      ['lib', 'dompurify'],
    ])
      expect(
        await readFile(join(packageDirectory, 'dist', directory, 'THIRD-PARTY-LICENSES.md'), 'utf8'),
      ).toContain(`## ${library} - `);
  });

  await test.step('a command that compiles a module says to install Vite', async () => {
    const expectViteError = async (reason) => {
      for (const [command, code] of [
        ['build', 1],
        ['pack', 1],
        ['audit', 2],
      ])
        expect(await runCommand(command, 'entries.ts')).toEqual({
          code,
          stdout: '',
          stderr: expect.stringContaining(`but ${reason}. Install it with: npm install --save-dev vite@8\n`),
        });
    };
    await expectViteError('it is not installed');
    await mkdir(join(project, 'node_modules/vite'));
    await writeFile(join(project, 'node_modules/vite/index.js'), "exports.version = '7.1.0';");
    await expectViteError('version 7.1.0 is installed');
  });
});

test('from a tarball, every example is type-checked, built and run', async ({ page, model }) => {
  const workspace = await createWorkspace();
  const { project, install: installPackages, npx } = workspace;
  const tarball = await packTarball(workspace);
  await runInDirectory('.', resolve('node_modules/.bin/publint'), 'run', tarball, '--strict');
  const ranges = { ...manifest.dependencies, ...manifest.devDependencies };
  const exampleDependencies = [
    'react',
    'react-dom',
    '@types/react',
    '@types/react-dom',
    'ai',
    '@ai-sdk/openai-compatible',
    'zod',
    'vite',
    'vitest',
    'typescript',
  ];
  await installPackages(tarball, ...exampleDependencies.map((name) => `${name}@${ranges[name]}`));

  await cp('docs/examples', project, { recursive: true });
  await npx('tsc');
  expect(await npx('vitest', 'run')).toMatch(/2 passed/);
  await npx('webgpu-os', 'pack', 'sandboxed-plugin/notes.ts');
  expect(await npx('webgpu-os', 'audit', 'notes.zip')).toMatch(/plugin\.notes +sandboxed/);

  await test.step('a React app’s own AI SDK agent patches it', async () => {
    await npx('vite', 'build', 'react-app');
    const operations = [{ op: 'set-text', region: 'title', text: 'Open orders' }];
    scriptModel(model, createEditingSteps({ title: 'Retitle', surfaceId: 'app:shop', operations }));
    await page.route('**/v1/**', async (route) =>
      route.fulfill({ response: await route.fetch({ url: `${model.url}/v1/chat/completions` }) }),
    );
    await page.goto(await serveDirectory(join(project, 'react-app/dist')));
    await page.getByLabel('Ask for a change').fill('Retitle the page.');
    await page.keyboard.press('Enter');
    for (const buttonName of ['Allow', 'Preview', 'Keep']) await createDesktopDriver(page).decide(buttonName);
    await expect(page.locator('output')).toContainText('Done.');
    await page.reload();
    await page.getByRole('button', { name: 'New order' }).click();
    await expect(page.getByRole('main')).toContainText('Open orders4 open');
  });

  await test.step('a custom desktop ships only what it lists, and works under a sub-path', async () => {
    await npx('webgpu-os', 'build', 'trusted-plugin/webgpu-os.config.ts');
    const readBundleCode = async (directory) =>
      (
        await Promise.all((await readdir(directory)).map((name) => readFile(join(directory, name), 'latin1')))
      ).join();
    const [customCode, defaultCode] = await Promise.all([
      readBundleCode(join(project, 'dist/assets')),
      readBundleCode('dist/desktop/assets'),
    ]);
    for (const excludedText of [
      'anthropic-dangerous-direct-browser-access',
      'It flooded the system',
      'The working copy',
      'does not open for',
      'Storage and backup',
      'Eraser',
    ])
      expect([excludedText, defaultCode.includes(excludedText), customCode.includes(excludedText)]).toEqual([
        excludedText,
        true,
        false,
      ]);
    const failedUrls = [];
    page.on('response', (response) => response.status() >= 400 && failedUrls.push(response.url()));
    await page.goto(await serveDirectory(join(project, 'dist'), '/tools/os'));
    const desktop = createDesktopDriver(page);
    await expect(desktop.header).toHaveText('Dashboard');
    await expect(page.getByRole('button', { name: /AI Echo|Files|Paint/ })).toHaveCount(0);
    const center = await desktop.raiseWindow('Security Center');
    await expect(center.getByRole('button', { name: 'Plugins' })).toHaveCount(0);
    await center.getByRole('button', { name: 'Policy' }).click();
    await expect(center).toContainText('deny stock.take on product:gold');
    await page.screenshot({ path: 'test-results/screenshots/custom-desktop.png' });
    expect(failedUrls).toEqual([]);
  });

  await test.step('a desktop built from the prebuilt modules matches the one built from the source', async () => {
    const config = (await readFile('apps/desktop/enabled.ts', 'utf8'))
      .replaceAll(/'\.\.\/\.\.\/plugins\/([\w-]+)\/index\.ts'/g, "'webgpu-os/$1'")
      .replaceAll(/'\.\.\/([\w-]+)\/index\.ts'/g, "'webgpu-os/apps/$1'")
      .replace('./define.ts', 'webgpu-os/desktop');
    await writeFile(join(project, 'full.config.ts'), config);
    await npx('webgpu-os', 'build', 'full.config.ts', '--out', 'full');
    // A content hash in a name covers the order of a stylesheet's rules.
    const listStaticFiles = async (directory) =>
      (await readdir(directory, { recursive: true }))
        .filter((name) => !/\.(?:js|md)$|^\./.test(name))
        .toSorted();
    expect(await listStaticFiles(join(project, 'full'))).toEqual(await listStaticFiles('dist/desktop'));
    await runMainWorkflow(page, project, 'full');
  });
});
