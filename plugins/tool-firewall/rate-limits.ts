import type { Principal, Syscall } from '../../microkernel/index.ts';
import type { CompiledRateLimit } from './rules.ts';

/** Timestamps of the latest calls. Its capacity is the limit's `calls`. */
interface RingBuffer {
  readonly timestamps: number[];
  nextIndex: number;
}

/** A sliding-window rate limiter. Keyed by agent id, so reconnecting does not reset the count. */
export class RateLimiter {
  readonly #buffers = new Map<string, RingBuffer>();

  /**
   * Records the call and returns undefined, or returns the limit that it would exceed. A rejected call is not
   * recorded.
   */
  tryAcquire(
    limits: readonly CompiledRateLimit[],
    principal: Principal,
    syscall: Syscall,
    now: number,
  ): { limit: CompiledRateLimit; waitMs: number } | undefined {
    if (principal.kind !== 'agent') return undefined;
    const matchedLimits = new Map<RingBuffer, CompiledRateLimit>();
    for (const limit of limits) {
      if (!limit.matchesCall(principal, syscall)) continue;
      const key = principal.id + limit.key;
      const buffer = this.#buffers.get(key) ?? { timestamps: [], nextIndex: 0 };
      this.#buffers.set(key, buffer);
      const oldestTimestamp = buffer.timestamps[buffer.nextIndex] ?? -Infinity;
      const waitMs = oldestTimestamp + limit.seconds * 1000 - now;
      // A future timestamp means that the clock was set back.
      if (waitMs > 0 && oldestTimestamp <= now) return { limit, waitMs };
      matchedLimits.set(buffer, limit);
    }
    for (const [buffer, { calls }] of matchedLimits) {
      buffer.timestamps[buffer.nextIndex] = now;
      buffer.nextIndex = (buffer.nextIndex + 1) % calls;
    }
    return undefined;
  }
}
