import { describeIssues, createLazyLoader, OsError } from '../../microkernel/index.ts';
import type { DraftService } from '../storage/contract.ts';
import type { ArtifactViewer, LoadedRevision } from './contract.ts';
import { loadFormState } from './form-drafts.ts';
import { KIND_MODULES, inferKind } from './kinds/index.ts';
import type { ArtifactCanvas, ArtifactKind, ArtifactProject } from './kinds/project.ts';
import { ArtifactReference, ARTIFACTS_TREE } from './records.ts';
import { getUntrustedSource, type ArtifactRepository } from './repository.ts';

const loadCanvas = createLazyLoader(() => import('./canvas.ts'));

const getProjectKind = ({
  kind,
  entrypoint,
}: ArtifactProject & { readonly kind?: ArtifactKind }): ArtifactKind => kind ?? inferKind(entrypoint);

export function createArtifactViewer(
  repository: ArtifactRepository,
  drafts: DraftService,
  stopSignal: AbortSignal,
): ArtifactViewer {
  const loadRevision = async (input: ArtifactReference): Promise<LoadedRevision> => {
    const parsed = ArtifactReference.strip().safeParse(input);
    if (!parsed.success) throw new OsError('invalid-input', describeIssues(parsed.error));
    const reference = parsed.data;
    const state = await repository.getState(reference.artifactId);
    const revision = await repository.readRevision(state, reference.revision);
    if (revision.contentHash !== reference.contentHash) {
      throw new OsError(
        'corrupt',
        `Revision ${reference.revision} is not the content that this reference names.`,
      );
    }
    const { kind, title, entrypoint } = revision;
    return {
      ...reference,
      kind,
      title,
      entrypoint,
      dataClass: state.dataClass,
      untrusted: getUntrustedSource(state, revision),
      files: await repository.readContents(revision, revision.files),
    };
  };

  const renderProject = async (
    project: ArtifactProject,
    kind: ArtifactKind,
    element: Element,
    onIntent: ArtifactCanvas['onIntent'],
    formState?: ArtifactCanvas['formState'],
  ): Promise<() => void> => {
    const [{ createCanvas }, { render }] = await Promise.all([loadCanvas(), KIND_MODULES[kind].render()]);
    const { host, canvas } = createCanvas(onIntent);
    element.append(host);
    const disposeView = await render({ ...project, drafts }, { ...canvas, formState }).catch(
      (error: unknown) => {
        host.remove();
        throw error;
      },
    );
    const dispose = (): void => {
      stopSignal.removeEventListener('abort', dispose);
      disposeView();
      host.remove();
    };
    stopSignal.addEventListener('abort', dispose);
    return dispose;
  };

  return {
    load: loadRevision,
    inferKind,
    render: async (reference, element, { onIntent } = {}) => {
      const loaded = await loadRevision(reference);
      const { artifactId, revision, contentHash, dataClass, untrusted } = loaded;
      const formState = loaded.kind === 'ui' ? await loadFormState(drafts, loaded) : undefined;
      return renderProject(
        loaded,
        loaded.kind,
        element,
        (intent) =>
          onIntent?.({
            ...intent,
            artifact: { artifactId, revision, contentHash },
            dataClass,
            untrusted,
            authoritative: false,
          }),
        formState,
      );
    },
    preview: (project, element, onIntent = () => undefined) =>
      renderProject(project, getProjectKind(project), element, onIntent),
    check: async (project) => (await KIND_MODULES[getProjectKind(project)].check?.())?.check(project),
    download: async (revision) => (await import('./download.ts')).downloadRevision({ ...revision, drafts }),
    subscribe: (listener) => repository.files.watch(ARTIFACTS_TREE, () => listener()),
  };
}
