import * as z from 'zod';
import { DATA_CLASSES, defineManifest, Operator } from '../../microkernel/index.ts';
import { ArtifactReference, ArtifactViews } from '../../plugins/artifacts/contract.ts';
import { Drafts } from '../../plugins/storage/contract.ts';
import { AppWindow, Windows } from '../../plugins/webgpu-compositor/contract.ts';

/** Opens the referenced revision, or the latest if only `artifactId` is set. */
export const StudioRequest = z.union([ArtifactReference, ArtifactReference.pick({ artifactId: true })]);
export type StudioRequest = z.infer<typeof StudioRequest>;

export const manifest = defineManifest({
  id: 'os.artifact-studio',
  kind: 'app',
  title: 'Artifact Studio',
  domains: ['application', 'files'],
  dataClasses: DATA_CLASSES,
  uses: { services: [AppWindow, Windows, ArtifactViews, Operator, Drafts] },
});
