// A separate entry point, so that a page that uses only Live Patch does not load it.
export { artifacts, ArtifactViews } from '../../plugins/artifacts/index.ts';
