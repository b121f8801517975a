import type { AuthoringGuide } from '../project.ts';

export const guide: AuthoringGuide = {
  rules:
    'Write static HTML and CSS, in one file or several joined by relative paths. ' +
    'Scripts are removed, forms do not submit, and nothing loads from the network, so use system fonts and inline SVG or the artifact’s own files. ' +
    'Only #fragment links work: people switch pages with a picker.',
  example: {
    filename: 'index.html',
    content:
      '<!doctype html>\n<title>Bakery</title>\n<style>h1 { color: sienna }</style>\n<h1>Fresh bread</h1>\n',
  },
};
