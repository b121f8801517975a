import { expect } from '@playwright/test';
import { SEED, selectByRunMode, TEST_TIMEOUT_MS } from '../faults/run-config.ts';
import { test } from '../support/embed.ts';

/**
 * Runs in each tab. A success is a `live.commit` or an artifact update; a conflict can also occur at an
 * earlier step.
 */
async function runRace([tabIndex, seed, roundCount, artifactId]) {
  const { createSeededRandom } = await import(`${location.origin}/hosts/seeded.js`);
  const { call, ok, commit } = window.kernel;
  const random = createSeededRandom(seed * 10 + tabIndex);
  const sleepRandomly = () => new Promise((resolve) => setTimeout(resolve, random.below(120)));
  const [receipts, revisions, errors] = [[], [], []];
  const recordResult = ({ value, error }, successes) =>
    error ? errors.push(error) : successes.push(value.receipt ?? value);
  const commitPatches = async () => {
    for (let round = 0; round < roundCount; round++) {
      await sleepRandomly();
      const result = await commit(`Tab ${tabIndex}, round ${round}`);
      recordResult(result, receipts);
      // Roll back most patches, so that the surface stays under its patch limit.
      if (result.ok && random.chance(0.8))
        receipts.push((await ok('live.rollback', { patchId: result.value.receipt.patchId })).receipt);
    }
  };
  const updateArtifact = async () => {
    for (let round = 0; round < roundCount; round++) {
      const [{ revision }] = (await ok('artifacts_list')).artifacts;
      const content = `Tab ${tabIndex}, round ${round}`;
      const result = await call('artifacts_update', { artifactId, expectedRevision: revision, content });
      recordResult({ ...result, value: { ...result.value, content } }, revisions);
      await sleepRandomly();
    }
  };
  await Promise.all([commitPatches(), updateArtifact()]);
  return { receipts, revisions, errors };
}

test(`of four racing tabs, each success is in the history once, each failure is a conflict, and all tabs converge (SEED=${SEED})`, async ({
  context,
  hostsUrl,
}) => {
  test.setTimeout(TEST_TIMEOUT_MS);
  const roundCount = selectByRunMode(15, 250);
  const tabs = await Promise.all([0, 1, 2, 3].map(() => context.newPage()));
  for (const tab of tabs) {
    await tab.goto(`${hostsUrl}/hosts/blank.html`);
    await tab.evaluate(
      async () =>
        void (window.kernel = await (await import(`${location.origin}/hosts/kernel.js`)).startKernel()),
    );
  }
  const callOrThrow = (...args) => tabs[0].evaluate((callArgs) => window.kernel.ok(...callArgs), args);
  const { artifactId } = await callOrThrow('artifacts_create', {
    kind: 'document',
    title: 'Shared',
    content: 'First',
  });
  const results = await Promise.all(
    tabs.map((tab, index) => tab.evaluate(runRace, [index, SEED, roundCount, artifactId])),
  );
  const [receipts, revisions, errors] = ['receipts', 'revisions', 'errors'].map((name) =>
    results.flatMap((result) => result[name]),
  );

  expect(errors.filter(({ code }) => code !== 'conflict')).toEqual([]);
  const commits = receipts.filter(({ action }) => action === 'commit');
  expect([commits.length + revisions.length + errors.length, commits.length > 0, errors.length > 0]).toEqual([
    roundCount * 8,
    true,
    true,
  ]);

  revisions.sort((first, second) => first.revision - second.revision);
  expect(revisions.map(({ revision }) => revision)).toEqual(revisions.map((_, index) => index + 2));
  for (const { revision, content } of revisions)
    expect((await callOrThrow('artifacts_read', { artifactId, revision })).files[0].content).toBe(content);

  const sortByHeadRevision = (receiptList) =>
    receiptList.toSorted((first, second) => first.headRevision - second.headRevision);
  expect(sortByHeadRevision(receipts).map(({ headRevision }) => headRevision)).toEqual(
    receipts.map((_, index) => index + 1),
  );
  for (const tab of tabs)
    await expect(async () => {
      const { inForce, problems, receipts: tabReceipts } = await tab.evaluate(() => window.kernel.history());
      expect([sortByHeadRevision(tabReceipts), problems]).toEqual([sortByHeadRevision(receipts), []]);
      expect(await tab.evaluate(() => window.kernel.root.textContent)).toBe(
        (inForce[0]?.title ?? 'Old').repeat(2),
      );
      expect((await tab.evaluate(() => window.kernel.ok('artifacts_list'))).artifacts[0].revision).toBe(
        revisions.length + 1,
      );
    }).toPass({ timeout: 30_000 });
  expect(await tabs[0].evaluate(() => window.kernel.journal.verify())).toBeUndefined();
  console.info(`${commits.length} commits, ${revisions.length} revisions and ${errors.length} conflicts`);
});
