import { expect, test } from 'vitest';
import { createRequestId } from './protocol.ts';
import { RequestTracker } from './requests.ts';

test.each([
  [['a', 'b', 'c'], 3],
  [['a', 'a', 'a'], 1],
])('the same mutation from sessions %j runs %i times', async (sessionIds, expectedRunCount) => {
  let runCount = 0;
  const tracker = new RequestTracker(
    { resolveMutatingTool: (name) => name, run: async () => ({ ok: true, value: ++runCount }) },
    { now: () => 0, after: () => () => undefined },
  );
  const outcomes = await Promise.all(
    sessionIds.map((sessionId) =>
      tracker.handleRequest(
        { id: createRequestId(sessionId), tool: 'artifacts_create', input: { title: 'Plan' }, timeoutMs: 1 },
        new AbortController().signal,
      ),
    ),
  );
  expect(new Set(outcomes.map(({ value }) => value)).size).toBe(expectedRunCount);
});
