import { toCanonicalJson, type Decision, type Result } from '../../../microkernel/index.ts';
import { MAX_DENIALS, MAX_REPEATED_CALLS } from './limits.ts';

const REMEDY = 'Tell the model what to do instead.';

/** Ends a run that makes no progress, by throwing an error that states the reason. */
export class LoopGuard {
  readonly #deniedCalls = new Set<string>();
  readonly #succeededCalls = new Set<string>();
  /** Count of each distinct call since the last progress (an approval, or a call's first success). */
  readonly #repeatCounts = new Map<string, number>();

  assertCallAllowed(tool: string, input: unknown): void {
    const callKey = toCanonicalJson([tool, input]);
    if (this.#deniedCalls.has(callKey))
      throw new Error(
        `The run was ended, because the model repeated a call that was denied (${tool}). ${REMEDY}`,
      );
    if ((this.#repeatCounts.get(callKey) ?? 0) >= MAX_REPEATED_CALLS) {
      throw new Error(
        `The run was ended, because the model made the same call ${MAX_REPEATED_CALLS} times without progress (${tool}). ${REMEDY}`,
      );
    }
  }

  recordOutcome(
    tool: string,
    input: unknown,
    { result, decision }: { result: Result<unknown>; decision?: Decision },
  ): void {
    const callKey = toCanonicalJson([tool, input]);
    if (decision === 'approved' || (result.ok && !this.#succeededCalls.has(callKey)))
      this.#repeatCounts.clear();
    this.#repeatCounts.set(callKey, (this.#repeatCounts.get(callKey) ?? 0) + 1);
    if (result.ok) this.#succeededCalls.add(callKey);
    else if (result.error.code === 'denied' || result.error.code === 'no-capability')
      this.#deniedCalls.add(callKey);
    if (this.#deniedCalls.size >= MAX_DENIALS)
      throw new Error(`The run was ended, because the model kept making calls that were denied. ${REMEDY}`);
  }
}
