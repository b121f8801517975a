import { describe, expect, test, vi } from 'vitest';
import { OsError } from '../../../microkernel/index.ts';
import { PatchDraft } from './draft.ts';

const PROOF = { activationHash: 'hash' };
const REASON = new OsError('stale', 'The patch ended.');
const ENTER_STATE = {
  applied: (draft, revertPreview) => draft.markApplied(revertPreview),
  verified: (draft) => draft.markVerified(PROOF),
  committed: (draft) => draft.markEnded('committed', REASON),
  discarded: (draft) => draft.markEnded('discarded', REASON),
};
const PATHS = {
  staged: [],
  applied: ['applied'],
  verified: ['applied', 'verified'],
  committed: ['applied', 'verified', 'committed'],
  discarded: ['discarded'],
};
const LEGAL_TRANSITIONS = [
  'staged to applied',
  'staged to discarded',
  'applied to verified',
  'applied to discarded',
  'verified to committed',
  'verified to discarded',
];
const TRANSITIONS = Object.keys(PATHS).flatMap((from) => Object.keys(ENTER_STATE).map((to) => [from, to]));
const isLegal = ([from, to]) => LEGAL_TRANSITIONS.includes(`${from} to ${to}`);

function createDraft(state, revertPreview = () => {}) {
  const draft = new PatchDraft(
    { patchId: 'live_a' },
    'hash',
    { kind: 'agent', id: 'agent', title: 'Agent' },
    1,
  );
  for (const nextState of PATHS[state]) ENTER_STATE[nextState](draft, revertPreview);
  return draft;
}

describe('a draft’s state machine', () => {
  test.each(TRANSITIONS.filter(isLegal))('permits %s to %s', (from, to) => {
    const draft = createDraft(from);
    ENTER_STATE[to](draft, () => {});
    expect(draft.state).toBe(to);
  });

  test.each(TRANSITIONS.filter((transition) => !isLegal(transition)))(
    'throws on %s to %s, and keeps its state',
    (from, to) => {
      const draft = createDraft(from);
      const wasAborted = draft.signal.aborted;
      expect(() => ENTER_STATE[to](draft, () => {})).toThrow(
        `Illegal transition of draft live_a: ${from} to ${to}.`,
      );
      expect([draft.state, draft.signal.aborted]).toEqual([from, wasAborted]);
    },
  );

  test.each([
    ['staged', false, undefined, undefined],
    ['applied', true, undefined, undefined],
    ['verified', true, PROOF, undefined],
    ['committed', false, undefined, REASON],
    ['discarded', false, undefined, REASON],
  ])(
    'derives isOnScreen, proof and the abort reason from the state %s',
    (state, isOnScreen, proof, reason) => {
      const draft = createDraft(state);
      expect([draft.isOnScreen, draft.proof, draft.signal.reason]).toEqual([isOnScreen, proof, reason]);
    },
  );

  test.each([
    ['applied', 'discarded', 1],
    ['verified', 'discarded', 1],
    ['verified', 'committed', 0],
  ])('from %s to %s, reverts the preview %i times', (from, to, expectedCount) => {
    const revertPreview = vi.fn<() => void>();
    ENTER_STATE[to](createDraft(from, revertPreview));
    expect(revertPreview).toHaveBeenCalledTimes(expectedCount);
  });

  test('waitForRevert resolves only after an asynchronous revert', async () => {
    const { promise, resolve } = Promise.withResolvers();
    const draft = createDraft('verified', () => promise);
    ENTER_STATE.discarded(draft);
    const onReverted = vi.fn<() => void>();
    const pendingWait = draft.waitForRevert().then(onReverted);
    await new Promise((resolveTimer) => setTimeout(resolveTimer));
    expect(onReverted).not.toHaveBeenCalled();
    resolve();
    await pendingWait;
    expect(onReverted).toHaveBeenCalledOnce();
  });
});
