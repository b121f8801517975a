import type { AuthoringGuide } from '../project.ts';

export const guide: AuthoringGuide = {
  rules:
    'JSON is shown as a collapsible tree. YAML, TOML, XML and other text are highlighted by file name. ' +
    'For rows and columns, use a table instead.',
  example: { filename: 'release.json', content: '{ "version": "1.2.0", "targets": ["linux", "macos"] }\n' },
};
