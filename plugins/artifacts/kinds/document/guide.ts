import type { AuthoringGuide } from '../project.ts';

export const guide: AuthoringGuide = {
  rules:
    'Write CommonMark with GitHub’s tables, task lists and strikethrough, and name the language of fenced code. ' +
    'Raw HTML is shown as text, and only images in the same artifact load. Link to a heading as #its-words.',
  example: {
    filename: 'plan.md',
    content: '# Launch plan\n\n- [x] Write the notes\n- [ ] Tag the release\n',
  },
};
