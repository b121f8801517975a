import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { runProcess } from '../support/command.ts';
import { expect } from '../support/desktop.ts';
import { decideApprovalCards, test } from '../support/mcp.ts';
import { serveMockModel } from './mock-model.ts';

const API_KEY = 'made-up-key';
const LINES = Array.from({ length: 3000 }, (_, index) => `Line ${index} of the 报告.`);

/** Each client's settings point at the mock model, and turn off telemetry and update checks. */
const CLIENTS = [
  {
    title: 'Claude Code',
    program: '@anthropic-ai/claude-code/cli-wrapper.cjs',
    args: ['-p', 'Go', '--allowedTools', 'mcp__webgpu-os'],
    configure: (url) => ({
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: API_KEY,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        DISABLE_AUTOUPDATER: '1',
        DISABLE_TELEMETRY: '1',
        ENABLE_TOOL_SEARCH: 'false',
      },
    }),
  },
  {
    title: 'Codex',
    program: '@openai/codex/bin/codex.js',
    args: ['exec', '--skip-git-repo-check', 'Go'],
    configure: (url) => ({
      env: { MOCK_API_KEY: API_KEY },
      files: {
        '.codex/config.toml': `model = "test-model"
          model_provider = "mock"
          chatgpt_base_url = "${url}"
          # On a loaded machine, Node alone can take Codex's default of one second to start the command.
          mcp_optional_startup_grace_ms = 0
          check_for_update_on_startup = false
          analytics.enabled = false
          feedback.enabled = false
          features = { plugins = false, apps = false }
          model_providers.mock = { name = "mock", base_url = "${url}/v1", env_key = "MOCK_API_KEY" }`,
      },
    }),
  },
  {
    title: 'Gemini CLI',
    program: '@google/gemini-cli/bundle/gemini.js',
    args: ['-p', 'Go', '--model', 'gemini-2.5-flash', '--allowed-tools', 'mcp_webgpu-os_*'],
    extraInput: { wait_for_previous: true },
    configure: (url) => ({
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: API_KEY, GEMINI_CLI_TRUST_WORKSPACE: 'true' },
      files: {
        '.gemini/settings.json': JSON.stringify({
          general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
          privacy: { usageStatisticsEnabled: false },
          telemetry: { enabled: false },
          security: { auth: { selectedType: 'gemini-api-key' } },
        }),
      },
    }),
  },
];

for (const { title, program, args, extraInput, configure } of CLIENTS) {
  test(`${title}, set up with the README’s command, pairs, reads every page and triggers an approval card`, async ({
    cli,
    desktop,
  }) => {
    const createPromise = cli.call('artifacts_create', {
      kind: 'document',
      title: 'Report',
      content: LINES.join('\n'),
    });
    const { artifactId } = (await decideApprovalCards(desktop, createPromise, 'Pair')).value;
    const model = await serveMockModel((results) => {
      const lastResult = results.at(-1) ?? '';
      const [, handle] = /(page-\w+-\d+)/.exec(lastResult) ?? [];
      const [cursor] = /\d+:\d+:\d+:all/.exec(lastResult) ?? [];
      if (handle) return ['wait', { handle }];
      if (results.length === 0 || cursor) return ['artifacts_read', { artifactId, cursor, ...extraInput }];
      return lastResult.includes(LINES.at(-1)) ? ['artifacts_trash', { artifactId }] : undefined;
    });

    const { env, files } = configure(model.url);
    // The command on the client's PATH uses this test's port, never the default.
    const wrapperScript = `#!/bin/sh\nexec node ${resolve('dist/cli/index.js')} "$@" --port ${cli.port}\n`;
    for (const [path, content] of Object.entries({
      ...files,
      'bin/webgpu-os': wrapperScript,
      'checkout/.keep': '',
      'project/.keep': '',
    })) {
      await mkdir(dirname(join(cli.home, path)), { recursive: true });
      await writeFile(join(cli.home, path), content, { mode: 0o700 });
    }
    const runClient = (directory, clientArgs) =>
      runProcess(process.execPath, [join(import.meta.dirname, 'node_modules', program), ...clientArgs], {
        cwd: join(cli.home, directory),
        timeout: 180_000,
        env: {
          HOME: cli.home,
          PATH: `${cli.home}/bin:${dirname(process.execPath)}:/usr/bin:/bin`,
          HTTP_PROXY: model.url,
          HTTPS_PROXY: model.url,
          NO_PROXY: '127.0.0.1,localhost',
          ...env,
        },
      });

    try {
      const [, setupCommand] = new RegExp(`^\\| ${title} +\\| \`(.+?)\``, 'm').exec(
        await readFile('README.md', 'utf8'),
      );
      // Windows PowerShell 5.1 removes a bare "--".
      expect(setupCommand).not.toContain(' -- ');
      expect(await runClient('checkout', setupCommand.split(' ').slice(1))).toMatchObject({ code: 0 });

      const session = runClient('project', args);
      const decisions = desktop.decide('Pair').then(async () => {
        await expect(desktop.card).toContainText('Report', { timeout: 60_000 });
        await desktop.decide('Keep it');
      });
      const earlyExit = session.then(
        ({ stdout, stderr }) => `${stdout}${stderr}${model.results.at(-1)?.slice(0, 500)}`,
      );
      expect(await Promise.race([decisions, earlyExit])).toBeUndefined();
      expect((await session).code).toBe(0);
      const receivedText = model.results.join('');
      // Each page boundary may split one line.
      expect(LINES.filter((text) => !receivedText.includes(text)).length).toBeLessThan(model.results.length);
      expect(model.results.at(-1)).toContain('denied');
    } finally {
      model.close();
    }
  });
}
