import { renderListing } from '../native/listing.ts';
import { createEncodingNotice } from '../native/show.ts';
import { readText } from '../native/text.ts';
import type { ArtifactRenderer } from '../project.ts';

export const render: ArtifactRenderer = async (project, canvas) => {
  const { text, encoding } = readText(project);
  return renderListing(canvas, project.entrypoint, text, createEncodingNotice(encoding));
};
