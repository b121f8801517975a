import { describeDiff } from '../../lib/text/describe-diff.ts';
import { isRedactedCopy, WRITE_BACK_ERROR_MESSAGE } from '../../lib/secrets/write-back.ts';
import {
  getHigherDataClass,
  OsError,
  type Call,
  type DataClass,
  type HandlerContext,
  type SyscallInput,
  type Plan,
} from '../../microkernel/index.ts';
import { createFile, createFolder, decodeContent, eraseFiles, overwriteFile } from './contract.ts';
import type { FileAccessController } from './file-access.ts';
import { createFileId } from './file-ids.ts';
import {
  validatePath,
  computeDigest,
  getBaseName,
  type StoredContent,
  type ContentDigest,
} from './records.ts';
import {
  listSubtreeEntries,
  createNotFoundError,
  createRemovalChanges,
  requireUnusedPath,
} from './subtree.ts';

type WriteInput = SyscallInput<typeof createFile> & { readonly expectedHash?: string };

interface WritePlan extends Plan {
  readonly path: string;
  readonly content: StoredContent;
  readonly digest: ContentDigest;
}

export function handleWritingSyscalls(context: HandlerContext, access: FileAccessController): void {
  const { storage, pathOwnership } = access;

  // Written content inherits the highest data class that its writer has read. Only the operator can lower a
  // class.
  const computeWriteClass = async ({ path, dataClass }: WriteInput, call: Call): Promise<DataClass> => {
    if (dataClass && call.principal.kind === 'operator') return dataClass;
    return [await access.getDataClass(validatePath(path)), call.callerClass, dataClass ?? 'operator'].reduce(
      getHigherDataClass,
      'operator',
    );
  };

  /**
   * The current content, for the approval card's diff. Throws if the write would fail, so that no approval is
   * requested for it.
   */
  const readReplacedContent = async (
    path: string,
    expectedHash: string | undefined,
  ): Promise<StoredContent | undefined> => {
    if (expectedHash === undefined) return requireUnusedPath(storage, path).then(() => undefined);
    const [file] = await storage.readMany([path]);
    if (!file) throw createNotFoundError(path);
    if (file.hash !== expectedHash)
      throw new OsError('conflict', `${path} changed since it was read. Read it again, then retry.`);
    return file.content;
  };

  const writeUnownedFile = async (
    input: WriteInput,
    call: Call,
    { path, content, digest }: WritePlan,
  ): Promise<void> => {
    const [entry] = input.expectedHash ? await storage.stat([path]) : [];
    const previous = entry?.kind === 'file' ? entry : undefined;
    const dataClass = await computeWriteClass(input, call);
    const labels = {
      // Rewriting identical bytes, as a change of data class does, keeps the previous author.
      author: previous?.hash === digest.hash ? previous.author : call.author,
      // An edit may retain any part of the previous text, so the label is preserved.
      untrusted: previous?.untrusted ?? call.callerUntrusted,
    };
    const fileId = previous ? previous.fileId : createFileId();
    const expected = input.expectedHash ?? null;
    await storage.transact(
      [{ path, expected, expectedLabels: previous, content, digest, dataClass, fileId, ...labels }],
      call.quota,
    );
    if (previous && previous.dataClass !== dataClass) call.reclassify(path, dataClass);
  };

  const isCallerOwned = async (path: string, { expectedHash }: WriteInput, call: Call): Promise<boolean> => {
    const projectLocation = pathOwnership.findProject(path);
    const project = await projectLocation?.handler.describe(projectLocation.project);
    return project ? project.soleAuthor === call.author : expectedHash === undefined;
  };

  const writeHandler = {
    prepare: async (input: WriteInput, call: Call): Promise<WritePlan> => {
      const projectLocation = pathOwnership.findProject(validatePath(input.path));
      const path = projectLocation?.file
        ? validatePath(input.path)
        : pathOwnership.requireUnownedPath(input.path);
      const content = decodeContent(input);
      const digest = await computeDigest(content);
      const dataClass = await computeWriteClass(input, call);
      const readStored = async (): Promise<StoredContent | undefined> =>
        (await storage.readMany([path]))[0]?.content;
      if (
        input.expectedHash &&
        call.principal.kind === 'agent' &&
        (await isRedactedCopy(content, readStored))
      )
        throw new OsError('invalid-input', WRITE_BACK_ERROR_MESSAGE);
      return {
        path,
        content,
        digest,
        summary: `${input.expectedHash ? 'Overwrite' : 'Create'} ${path}`,
        changes: async () =>
          describeDiff(getBaseName(path), await readReplacedContent(path, input.expectedHash), content),
        isCallerOwned: await isCallerOwned(path, input, call),
        dataClass,
        payload: { path, expectedHash: input.expectedHash, dataClass, hash: digest.hash },
      };
    },
    // The content can be large, so it is not hashed again. `run` compares `expectedHash` in its transaction.
    revalidate: async (plan: WritePlan, input: WriteInput, call: Call): Promise<boolean> =>
      plan.dataClass === (await computeWriteClass(input, call)) &&
      plan.isCallerOwned === (await isCallerOwned(plan.path, input, call)),
    run: async (input: WriteInput, call: Call, plan: WritePlan): Promise<{ hash: string }> => {
      const { path, content, digest } = plan;
      const projectLocation = pathOwnership.findProject(path);
      if (projectLocation)
        await projectLocation.handler.save(
          projectLocation.project,
          projectLocation.file,
          content,
          input.expectedHash ?? null,
          call,
        );
      else await writeUnownedFile(input, call, plan);
      return { hash: digest.hash };
    },
    readback: async ({ hash }: { hash: string }, { path }: WriteInput): Promise<boolean> =>
      (await storage.read(path))?.hash === hash,
  };
  context.handle(createFile, writeHandler);
  context.handle(overwriteFile, writeHandler);

  context.handle(createFolder, {
    prepare: ({ path }) => ({
      summary: `Create the folder ${pathOwnership.requireUnownedPath(path)}`,
      dataClass: 'operator',
      isCallerOwned: true,
    }),
    run: async ({ path }, { author, callerUntrusted: untrusted, quota }) => {
      await requireUnusedPath(storage, validatePath(path));
      await storage.transact([{ path, folder: 'create', author, untrusted }], quota);
      return {};
    },
    readback: (_, { path }) => access.exists(path),
  });

  context.handle(eraseFiles, {
    runsWhenStorageFull: true,
    run: async ({ path }) => {
      await storage.transact(createRemovalChanges(await listSubtreeEntries(storage, access.getUnit(path))));
      return {};
    },
    readback: async (_, { path }) => !(await access.exists(path)),
  });
}
