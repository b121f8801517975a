import syntaxStyles from '../../../../lib/highlight/highlight.css?inline';
import { getErrorMessage } from '../../../../microkernel/index.ts';
import { renderListing } from '../native/listing.ts';
import { createEncodingNotice, createErrorNotice, mountViews } from '../native/show.ts';
import { readText } from '../native/text.ts';
import type { ArtifactRenderer } from '../project.ts';
import styles from './tree.css?inline';
import { renderJsonTree } from './tree.ts';

const JSON_FILENAME_PATTERN = /\.(?:json|geojson|jsonld|webmanifest)$/i;

export const render: ArtifactRenderer = async (project, canvas) => {
  const { entrypoint } = project;
  const { text, encoding } = readText(project);
  try {
    JSON.parse(text);
  } catch (error) {
    const notice = JSON_FILENAME_PATTERN.test(entrypoint)
      ? createErrorNotice(`This is not valid JSON: ${getErrorMessage(error)}`)
      : createEncodingNotice(encoding);
    return renderListing(canvas, entrypoint, text, notice);
  }
  canvas.addStyles(syntaxStyles);
  canvas.addStyles(styles);
  return mountViews(canvas, createEncodingNotice(encoding), renderJsonTree(text));
};
