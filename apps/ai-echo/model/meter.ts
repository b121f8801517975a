import { pluralize } from '../../../lib/text/text.ts';
import type { Environment } from '../../../microkernel/index.ts';
import type { RunLimits } from '../../../plugins/models/contract.ts';

/** One usage metric of a run, with its limit. */
export interface UsageMetric {
  readonly used: number;
  readonly limit: number;
}

export interface RunUsage {
  readonly steps: UsageMetric;
  readonly tokens: UsageMetric;
  /** Excludes time spent in tool calls, which is mostly spent waiting for the operator. */
  readonly elapsedMs: UsageMetric;
  /** Start time of the current step, if one is running. That interval is not yet in `elapsedMs`. */
  readonly timerStartedAt: number | undefined;
  /** Token count of the latest request, with the model's context size as the limit. */
  readonly context: UsageMetric;
  /** Whether older parts of the conversation were omitted from the latest request. */
  readonly trimmed: boolean;
  /** The reason for the wait. Set while a request has had no output for a long time. */
  readonly waitNotice?: string | undefined;
  /** Set during the backoff before a retry. */
  readonly retry: { readonly at: number; readonly cause: string } | undefined;
}

const REMEDY = 'Continue to start a new run, or raise the limit in Settings.';

const addUsage = ({ used, limit }: UsageMetric, amount: number): UsageMetric => ({
  used: used + amount,
  limit,
});

/** Tracks a run's steps, tokens and time, and throws when a limit is reached. */
export class RunBudgetTracker {
  readonly #environment: Environment;
  readonly #onMeter: (meter: RunUsage) => void;
  readonly #limitMinutes: number;
  #meter: RunUsage;

  constructor(
    limits: RunLimits,
    contextTokens: number,
    environment: Environment,
    onMeter: (meter: RunUsage) => void,
  ) {
    this.#environment = environment;
    this.#onMeter = onMeter;
    this.#limitMinutes = limits.minutes;
    this.#meter = {
      steps: { used: 0, limit: limits.steps },
      tokens: { used: 0, limit: limits.tokens },
      elapsedMs: { used: 0, limit: limits.minutes * 60_000 },
      timerStartedAt: undefined,
      context: { used: 0, limit: contextTokens },
      trimmed: false,
      retry: undefined,
    };
  }

  get meter(): RunUsage {
    return this.#meter;
  }

  get remainingMs(): number {
    const { elapsedMs, timerStartedAt } = this.#meter;
    const currentStepMs = timerStartedAt === undefined ? 0 : this.#environment.now() - timerStartedAt;
    return elapsedMs.limit - elapsedMs.used - currentStepMs;
  }

  /**
   * Runs and times one step, including its retries. The signal passed to `callback` also aborts at the time
   * limit.
   */
  async runStep<Value>(
    stopSignal: AbortSignal,
    callback: (signal: AbortSignal) => Promise<Value>,
  ): Promise<Value> {
    const { steps } = this.#meter;
    if (steps.used >= steps.limit)
      throw new Error(`The run reached its limit of ${pluralize(steps.limit, 'step')}. ${REMEDY}`);
    const startedAt = this.#environment.now();
    const timeoutController = new AbortController();
    const cancelTimer = this.#environment.after(this.remainingMs, () =>
      timeoutController.abort(this.#createTimeoutError()),
    );
    this.updateMeter({ steps: addUsage(steps, 1), timerStartedAt: startedAt });
    try {
      return await callback(AbortSignal.any([stopSignal, timeoutController.signal]));
    } finally {
      cancelTimer();
      const elapsedMs = addUsage(this.#meter.elapsedMs, this.#environment.now() - startedAt);
      this.updateMeter({ elapsedMs, timerStartedAt: undefined, retry: undefined });
    }
  }

  /** Throws if the time limit has passed, or if `promptTokens` would exceed the token limit. */
  assertCanSend(promptTokens: number): void {
    const { used, limit } = this.#meter.tokens;
    if (this.remainingMs <= 0) throw this.#createTimeoutError();
    if (used + promptTokens <= limit) return;
    const remedy =
      promptTokens > limit ? 'Raise the limit in Settings, or start a new conversation.' : REMEDY;
    throw new Error(
      `The next request would take the run past its limit of ${pluralize(limit, 'token')}. ${remedy}`,
    );
  }

  recordTokens(tokens: number): void {
    this.updateMeter({ tokens: addUsage(this.#meter.tokens, tokens) });
  }

  updateMeter(change: Partial<RunUsage>): void {
    this.#meter = { ...this.#meter, ...change };
    this.#onMeter(this.#meter);
  }

  #createTimeoutError(): Error {
    return new Error(`The run reached its limit of ${pluralize(this.#limitMinutes, 'minute')}. ${REMEDY}`);
  }
}
