import type { ArtifactReference } from '../../../plugins/artifacts/contract.ts';

export interface WorkspaceActions {
  readonly openSettings: () => void;
  readonly startPicker: () => void;
  readonly attachFiles: (files: File[]) => void;
  readonly openArtifact: ((reference: ArtifactReference) => void) | undefined;
}
