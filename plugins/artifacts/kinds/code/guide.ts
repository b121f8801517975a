import type { AuthoringGuide } from '../project.ts';

export const guide: AuthoringGuide = {
  rules:
    'Write source code as it would be saved, with no Markdown fence around it. ' +
    'The file name chooses the highlighting. The code is shown and never run.',
  example: { filename: 'mean.py', content: 'def mean(values):\n    return sum(values) / len(values)\n' },
};
