import type { Bytes } from '../../lib/bytes/bytes.ts';
import { isRedactedCopy, WRITE_BACK_ERROR_MESSAGE } from '../../lib/secrets/write-back.ts';
import { describeRelayedSource } from '../../lib/text/untrusted-source.ts';
import {
  getHigherDataClass,
  OsError,
  type Call,
  type DataClass,
  type Environment,
  type SyscallInput,
} from '../../microkernel/index.ts';
import {
  getBaseName,
  type StoredContent,
  type ProjectDescription,
  type ProjectHandler,
} from '../storage/contract.ts';
import type { createArtifact, restoreArtifact, updateArtifact } from './contract.ts';
import { buildCreationDraft, buildUpdateDraft, isReservedPath, type RevisionDraft } from './draft.ts';
import { MAX_MANIFEST_HISTORY, MAX_ARTIFACTS, OPERATOR_RESERVED_ARTIFACT_COUNT } from './limits.ts';
import {
  createConflictError,
  publishRevision,
  type PublishRequest,
  type PublishResult,
} from './publisher.ts';
import { findSoleAuthor, RevisionSummary, type FileDescriptor, type Revision } from './records.ts';
import {
  requireKnownFormat,
  requireManifest,
  type ArtifactRepository,
  type ArtifactState,
} from './repository.ts';
import { validateDraft } from './validate.ts';

type UpdateInput = SyscallInput<typeof updateArtifact>;

/**
 * Written data is raised to the highest data class that the caller has read. Only the operator can lower a
 * data class.
 */
export function computeDataClass(
  currentClass: DataClass | undefined,
  requestedClass: DataClass | undefined,
  call: Call,
): DataClass {
  if (
    requestedClass &&
    (call.principal.kind === 'operator' || (!currentClass && call.callerClass === 'public'))
  )
    return requestedClass;
  return [currentClass ?? 'operator', requestedClass ?? 'public', call.callerClass].reduce(
    getHigherDataClass,
  );
}

/**
 * Marks `call` as untrusted if `untrusted` is set. Call it whenever the result contains text from the
 * artifact or revision with that label.
 */
export function markReaderUntrusted(
  call: Call,
  { artifactId, manifest }: ArtifactState,
  untrusted: string | undefined,
): void {
  if (untrusted !== undefined)
    call.markUntrusted(describeRelayedSource(untrusted, `the artifact “${manifest?.title ?? artifactId}”`));
}

/** All write operations on artifacts. Each `plan` method validates a revision and stores nothing. */
export class ArtifactWriteService implements ProjectHandler {
  readonly #repository: ArtifactRepository;
  readonly #environment: Environment;
  readonly isInternal = isReservedPath;

  constructor(repository: ArtifactRepository, environment: Environment) {
    this.#repository = repository;
    this.#environment = environment;
  }

  publish(request: PublishRequest): Promise<PublishResult> {
    const write = (): Promise<PublishResult> => publishRevision(this.#repository, this.#environment, request);
    return request.parent ? write() : this.withCapacity(1, write, request.call);
  }

  async planCreation(input: SyscallInput<typeof createArtifact>, call: Call): Promise<PublishRequest> {
    const draft = await buildCreationDraft(input);
    await validateDraft(draft, async () => new Map());
    const dataClass = computeDataClass(undefined, input.classification, call);
    const state: ArtifactState = {
      artifactId: `artifact_${this.#environment.randomHex(12)}`,
      manifest: undefined,
      manifestFile: undefined,
      dataClass,
    };
    return {
      state,
      parent: undefined,
      history: [],
      draft,
      dataClass,
      call,
      inheritedUntrusted: undefined,
      provenance: { source: 'create' },
    };
  }

  async planUpdate(
    { artifactId, expectedRevision, ...update }: UpdateInput,
    call: Call,
  ): Promise<PublishRequest> {
    const state = await this.#getWritableState(artifactId, call);
    const { revision } = requireManifest(state);
    if (revision !== expectedRevision) throw createConflictError(revision);
    return this.#planRevision(state, await this.#repository.readRevision(state), update, 'update', call);
  }

  async save(
    project: string,
    file: string,
    content: StoredContent,
    expectedHash: string | null,
    call: Call,
  ): Promise<void> {
    if (isReservedPath(file))
      throw new OsError('protected', 'That is the artifact’s own history, which cannot be written.');
    const state = await this.#getWritableState(getBaseName(project), call);
    const current = await this.#repository.readRevision(state);
    if ((current.files.find(({ path }) => path === file)?.hash ?? null) !== expectedHash)
      throw createConflictError(current.revision);
    await this.publish(
      await this.#planRevision(state, current, { files: [{ path: file, content }] }, 'file', call),
    );
  }

  /** Also repairs corruption: neither the manifest nor the current revision has to be valid. */
  async planRestore(
    { artifactId, revision, expectedRevision }: SyscallInput<typeof restoreArtifact>,
    call: Call,
  ): Promise<PublishRequest> {
    const state = await this.#getWritableState(artifactId, call);
    const { history, currentRevision } = await this.listHistory(state);
    if (currentRevision !== expectedRevision) throw createConflictError(currentRevision);
    const sourceRevision = await this.#repository.readRevision(state, revision);
    // The title belongs to the artifact rather than to a revision, so a restore keeps the current one.
    const title = state.manifest?.title ?? sourceRevision.title;
    const draft: RevisionDraft = {
      ...sourceRevision,
      title,
      newContents: await this.#repository.readContents(sourceRevision, sourceRevision.files),
    };
    await validateDraft(draft, async () => new Map());
    return {
      state,
      parent: {
        revision: currentRevision,
        contentHash: history.find((entry) => entry.revision === currentRevision)?.contentHash ?? null,
      },
      history,
      draft,
      dataClass: computeDataClass(state.dataClass, undefined, call),
      call,
      inheritedUntrusted: sourceRevision.untrusted,
      provenance: { source: 'restore', restoredFrom: revision },
    };
  }

  /** Lists the latest valid revisions, or those numbered below `before`. */
  async listHistory(
    state: ArtifactState,
    before?: number,
  ): Promise<{ history: RevisionSummary[]; currentRevision: number }> {
    const { artifactId, manifest } = state;
    if (manifest && before === undefined)
      return { history: manifest.history, currentRevision: manifest.revision };
    requireKnownFormat(state);
    const revisionKeys = await this.#repository.listRevisionKeys(artifactId);
    const currentRevision =
      manifest?.revision ?? revisionKeys.at(-1)?.revision ?? requireManifest(state).revision;
    const records = await this.#repository.readRevisions(
      artifactId,
      revisionKeys.filter(({ revision }) => revision < (before ?? Infinity)).slice(-MAX_MANIFEST_HISTORY),
    );
    return {
      currentRevision,
      history: records.flatMap((record) => (record ? RevisionSummary.strip().parse(record) : [])),
    };
  }

  async describe(project: string): Promise<ProjectDescription> {
    const { manifest, dataClass, untrusted } = await this.#repository.getState(getBaseName(project));
    return {
      title: manifest?.title ?? 'A damaged artifact',
      dataClass,
      untrusted,
      soleAuthor: manifest && findSoleAuthor(manifest.history),
    };
  }

  withCapacity<Value>(
    addedCount: number,
    callback: () => Promise<Value>,
    caller?: Pick<Call, 'author' | 'quota'>,
  ): Promise<Value> {
    return this.#repository.files.withLock('catalog', async () => {
      if (addedCount <= 0) return callback();
      const creators = [...(await this.#repository.listCreators()).values()];
      const quota = caller?.quota;
      if (
        quota &&
        creators.filter((creator) => creator === caller.author).length + addedCount > quota.artifacts
      )
        throw new OsError(
          'limit',
          `Your quota is ${quota.artifacts} artifacts. Update one, send some to the Recycle Bin, or ask the operator to raise "artifacts" under "quotas" in the policy.`,
        );
      if (creators.length + addedCount <= MAX_ARTIFACTS - (quota ? OPERATOR_RESERVED_ARTIFACT_COUNT : 0))
        return callback();
      const reservedNote = quota
        ? `, and the last ${OPERATOR_RESERVED_ARTIFACT_COUNT} are the operator’s`
        : '';
      throw new OsError(
        'limit',
        `There can be at most ${MAX_ARTIFACTS} artifacts${reservedNote}. Send some to the Recycle Bin.`,
      );
    });
  }

  /**
   * Rechecks the data class, which may have been raised since the firewall's decision. A caller cannot modify
   * what it cannot read.
   */
  async #getWritableState(artifactId: string, call: Call): Promise<ArtifactState> {
    const state = await this.#repository.getState(artifactId);
    call.classify(state.dataClass);
    if (!call.canAccessClass(state.dataClass)) throw new OsError('denied', 'This artifact is private.');
    return state;
  }

  async #planRevision(
    state: ArtifactState,
    current: Revision,
    update: Omit<UpdateInput, 'artifactId' | 'expectedRevision'>,
    source: 'update' | 'file',
    call: Call,
  ): Promise<PublishRequest> {
    const repository = this.#repository;
    try {
      const readFile = async (file: FileDescriptor): Promise<Bytes | undefined> =>
        (await repository.readContents(current, [file])).get(file.path);
      const draft = await buildUpdateDraft(current, update, readFile);
      for (const file of call.isCallerRemote ? current.files : [])
        if (await isRedactedCopy(draft.newContents.get(file.path) ?? '', () => readFile(file)))
          throw new OsError('invalid-input', WRITE_BACK_ERROR_MESSAGE);
      await validateDraft(draft, () =>
        repository.readContents(
          current,
          draft.files.filter(({ path }) => !draft.newContents.has(path)),
        ),
      );
      return {
        state,
        parent: current,
        history: requireManifest(state).history,
        draft,
        dataClass: computeDataClass(state.dataClass, update.classification, call),
        call,
        inheritedUntrusted: state.untrusted,
        provenance: { source },
      };
    } catch (error) {
      // The error can quote the artifact's paths or content.
      markReaderUntrusted(call, state, state.untrusted);
      throw error;
    }
  }
}
