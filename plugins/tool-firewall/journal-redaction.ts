import { mayContainSecret, redactLikelySecrets } from '../../lib/secrets/prefilter.ts';
import { getHigherDataClass, isLocalOnly, type Awaitable, type DataClass } from '../../microkernel/index.ts';
import { redactTarget, type JournalEntry } from './records.ts';

/** Replaces sensitive targets with hashes. Hashing is asynchronous, so it waits for an entry's first read or write. */
export class RedactionQueue {
  readonly #predicates = new Map<JournalEntry, (target: string) => Awaitable<boolean>>();

  /** `agentClass` is undefined for a caller that is not an agent. */
  add(entry: JournalEntry, agentClass: DataClass | undefined): void {
    if (isLocalOnly(getHigherDataClass(entry.dataClass ?? 'public', agentClass ?? 'public')))
      this.#predicates.set(entry, () => true);
    // The operator can make a file private after its path is journaled, and sealed batches are immutable.
    else if (agentClass === undefined) this.#predicates.set(entry, (target) => target.startsWith('/'));
    else if (entry.targets.some(mayContainSecret)) this.#predicates.set(entry, containsSecret);
  }

  /** Requires the journal lock. */
  async drain(): Promise<void> {
    const redactions = [...this.#predicates].map(async ([entry, shouldRedact]) => {
      entry.targets = await Promise.all(
        entry.targets.map(async (target) => ((await shouldRedact(target)) ? redactTarget(target) : target)),
      );
      // The text after the colon is the rule's description, which can contain the same path.
      entry.basis = entry.basis?.split(':')[0];
      this.#predicates.delete(entry);
    });
    await Promise.all(redactions);
  }
}

/** Fails closed: resolves to true if the secret scanner cannot be loaded. */
function containsSecret(target: string): Promise<boolean> {
  return Promise.resolve(redactLikelySecrets(target)).then(
    (redacted) => redacted !== target,
    () => true,
  );
}
