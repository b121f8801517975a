import type { RawActionDefinition } from './define.ts';

export const script = {
  kind: 'script',
  summary:
    'Run JavaScript in a tab, once the operator approves, and get its last value. It is unchecked and cannot be undone.',
  requiresUserScripts: true,
  describe: (sizeLabel) => ({
    summary: `Run a script of ${sizeLabel}`,
    warning: 'It is not checked, can read all that you have typed, and cannot be undone.',
  }),
  execute: (code, injector) => injector.runScript(code),
} as const satisfies RawActionDefinition;

export const css = {
  kind: 'css',
  summary:
    'Add a style sheet to a tab, once the operator approves. It is unchecked, and stays until the page is left.',
  describe: (sizeLabel) => ({
    summary: `Add a style sheet of ${sizeLabel}`,
    warning: 'It is not checked, and stays until the page is left.',
  }),
  execute: (code, injector) => injector.insertCss(code).then(() => 'Added.'),
} as const satisfies RawActionDefinition;
