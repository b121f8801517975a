import { pluralize } from '../../lib/text/text.ts';
import {
  definePlugin,
  type Awaitable,
  type Call,
  type SyscallInput,
  type Plan,
  type Plugin,
} from '../../microkernel/index.ts';
import { Drafts, Files, TreeOwnershipService } from '../storage/contract.ts';
import * as contract from './contract.ts';
import { describePublication, formatTitle } from './changes.ts';
import { KIND_MODULES } from './kinds/index.ts';
import type { PublishRequest, PublishResult } from './publisher.ts';
import { isPurged, purgeRevisions } from './purge.ts';
import { readPage } from './read-page.ts';
import { ARTIFACTS_TREE, findSoleAuthor, getArtifactDirectory, type ArtifactReference } from './records.ts';
import { requireManifest, ArtifactRepository, type ArtifactState } from './repository.ts';
import { createArtifactViewer } from './views.ts';
import { computeDataClass, markReaderUntrusted, ArtifactWriteService } from './workspace.ts';

export * from './contract.ts';

interface WritePlan extends Plan {
  /** Set by `run`, for the readback. */
  publication?: PublishResult;
}

interface WriteHandler<Input> {
  prepare(input: Input, call: Call): Promise<WritePlan>;
  run(input: Input, call: Call, plan: WritePlan): Promise<ArtifactReference>;
  readback(output: unknown, input: Input, call: Call, plan: WritePlan): Promise<boolean>;
}

export function artifacts(): Plugin {
  return definePlugin(contract.manifest, (context) => {
    const repository = new ArtifactRepository(context.resolve(Files));
    const workspace = new ArtifactWriteService(repository, context.environment);
    const trashProject = context
      .resolve(TreeOwnershipService)
      .registerProjectHandler(ARTIFACTS_TREE, workspace);

    // Only the data class is read before the gates decide: an error about the content would leak it to a
    // remote agent.
    const createPlanner =
      (verb: string) =>
      async (
        {
          artifactId,
          ...input
        }: {
          artifactId: string;
          classification?: ArtifactState['dataClass'] | undefined;
          expectedRevision?: number;
        },
        call: Call,
      ): Promise<Plan> => {
        const state = await repository.getState(artifactId);
        const { manifest, dataClass } = state;
        call.classify(computeDataClass(dataClass, input.classification, call));
        // The write is a compare-and-swap on `expectedRevision`, so it applies only to the revision whose
        // authors were checked.
        const isCallerOwned =
          manifest?.revision === input.expectedRevision &&
          findSoleAuthor(manifest?.history ?? []) === call.author;
        return { dataClass, isCallerOwned, summary: `${verb} ${formatTitle(state)}` };
      };
    const loadStateForRead = async (artifactId: string, call: Call): Promise<ArtifactState> => {
      const state = await repository.getState(artifactId);
      call.classify(state.dataClass);
      return state;
    };
    const createWriter = <Input>(
      prepare: (input: Input, call: Call) => Awaitable<Plan>,
      planPublication: (input: Input, call: Call) => Promise<PublishRequest>,
    ): WriteHandler<Input> => ({
      prepare: async (input, call) => ({
        ...(await prepare(input, call)),
        changes: async () => describePublication(repository, await planPublication(input, call)),
      }),
      run: async (input, call, plan) => {
        plan.publication = await workspace.publish(await planPublication(input, call));
        return plan.publication.reference;
      },
      readback: async (_output, _input, _call, { publication }) => (await publication?.verify()) ?? false,
    });

    context.handle(contract.listArtifacts, {
      prepare: () => ({ dataClass: 'operator' }),
      run: async (_, call) => {
        const visibleArtifacts = (await repository.listStates()).filter(({ artifactId, dataClass }) =>
          call.canAccessTarget(getArtifactDirectory(artifactId), dataClass),
        );
        for (const state of visibleArtifacts) {
          call.classify(state.dataClass);
          if (state.manifest) markReaderUntrusted(call, state, state.untrusted);
        }
        return {
          artifacts: visibleArtifacts
            .map(({ createdBy, ...state }) => ({
              ...toListedArtifact(state),
              ...(call.principal.kind !== 'agent' && { createdBy, untrusted: state.untrusted }),
            }))
            .toSorted((first, second) => (second.updatedAt ?? 0) - (first.updatedAt ?? 0)),
        };
      },
    });
    context.handle(contract.readArtifact, {
      prepare: createPlanner('Read'),
      run: async (input, call) => {
        const state = await loadStateForRead(input.artifactId, call);
        // Without a manifest, nothing proves that a revision was committed. Only the operator may read it, to
        // repair the artifact.
        if (call.principal.kind !== 'operator') requireManifest(state);
        return readPage(repository, state, input, call);
      },
    });
    context.handle(contract.listRevisions, {
      prepare: createPlanner('List the revisions of'),
      run: async ({ artifactId, before }, call) => {
        const { history, currentRevision } = await workspace.listHistory(
          await loadStateForRead(artifactId, call),
          before,
        );
        const revisions = history.map(({ key: _key, authorKey, untrusted, ...revision }) =>
          call.principal.kind === 'agent' ? revision : { ...revision, authorKey, untrusted },
        );
        return { currentRevision, revisions };
      },
    });
    context.handle(
      contract.createArtifact,
      createWriter<SyscallInput<typeof contract.createArtifact>>(
        (input, call) => ({
          summary: `Create “${input.title}”`,
          isCallerOwned: true,
          dataClass: computeDataClass(undefined, input.classification, call),
        }),
        (input, call) => workspace.planCreation(input, call),
      ),
    );
    context.handle(
      contract.updateArtifact,
      createWriter<SyscallInput<typeof contract.updateArtifact>>(createPlanner('Change'), (input, call) =>
        workspace.planUpdate(input, call),
      ),
    );
    context.handle(
      contract.restoreArtifact,
      createWriter<SyscallInput<typeof contract.restoreArtifact>>(
        (input, call) => createPlanner(`Restore revision ${input.revision} of`)(input, call),
        (input, call) => workspace.planRestore(input, call),
      ),
    );
    context.handle(contract.purgeArtifact, {
      prepare: createPlanner('Purge revisions of'),
      run: (range) => purgeRevisions(repository, range).then(() => ({})),
      readback: (_, range) => isPurged(repository, range),
    });
    context.handle(contract.trashArtifact, {
      prepare: async ({ artifactId }) => {
        const state = await repository.getState(artifactId);
        const { manifest, manifestFile, dataClass } = state;
        const changes = manifest
          ? [
              {
                label: `A ${manifest.kind} with ${pluralize(manifest.revision, 'revision')}. You can restore it in Files.`,
                before: '',
                after: '',
              },
            ]
          : [];
        const payload = { artifactId, manifestHash: manifestFile?.hash };
        return {
          dataClass,
          summary: `Send ${formatTitle(state)} to the Recycle Bin`,
          changes,
          payload,
        };
      },
      run: ({ artifactId }) => trashProject(getArtifactDirectory(artifactId)).then(() => ({})),
      readback: async (_, { artifactId }) => !(await repository.listIds()).includes(artifactId),
    });
    context.handle(contract.artifactGuide, {
      run: async ({ kind }) => (await KIND_MODULES[kind].guide()).guide,
    });
    context.provide(contract.ArtifactViews, () =>
      createArtifactViewer(repository, context.resolve(Drafts), context.signal),
    );
  });
}

function toListedArtifact({ artifactId, manifest, dataClass }: ArtifactState): contract.ListedArtifact {
  if (!manifest) return { artifactId, title: 'A damaged artifact', classification: dataClass, corrupt: true };
  const { title, kind, summary, revision, contentHash, history } = manifest;
  return {
    artifactId,
    title,
    classification: dataClass,
    kind,
    ...(summary && { summary }),
    revision,
    contentHash,
    updatedAt: history.at(-1)?.at,
  };
}
