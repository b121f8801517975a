import { MAX_CONTESTED_FRAMES, MAX_PASSES_PER_FRAME } from '../limits.ts';

/**
 * Runs a pass synchronously, before the next paint, at most `MAX_PASSES_PER_FRAME` times per frame. It has no
 * timer while idle.
 */
export class FrameThrottle {
  readonly #runPass: (contested: boolean) => void;
  #framePassCount = 0;
  #contestedFrameCount = 0;
  #isDeferred = false;
  #frameId: number | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #timerDeadline = Infinity;

  /**
   * `contested` is true once the host has exhausted the pass budget for `MAX_CONTESTED_FRAMES` consecutive
   * frames.
   */
  constructor(runPass: (contested: boolean) => void) {
    this.#runPass = runPass;
  }

  readonly request = (): void => {
    this.#frameId ??= requestAnimationFrame(this.#handleFrame);
    if (++this.#framePassCount > MAX_PASSES_PER_FRAME) this.#isDeferred = true;
    else this.#runPass(false);
  };

  /** Suppresses further passes in this frame, and schedules one for the next. */
  deferToNextFrame(): void {
    this.#framePassCount = MAX_PASSES_PER_FRAME;
    this.request();
  }

  /**
   * A hidden tab gets no animation frames, so without a reset it would never handle the host's response to a
   * call's writes.
   */
  resetBudget(): void {
    this.#framePassCount = 0;
  }

  requestAt(deadline: number): void {
    if (deadline >= this.#timerDeadline) return;
    clearTimeout(this.#timer);
    this.#timerDeadline = deadline;
    this.#timer = setTimeout(
      () => {
        this.#timerDeadline = Infinity;
        this.request();
      },
      deadline - performance.now() + 1,
    );
  }

  stop(): void {
    if (this.#frameId !== undefined) cancelAnimationFrame(this.#frameId);
    clearTimeout(this.#timer);
  }

  readonly #handleFrame = (): void => {
    const wasDeferred = this.#isDeferred;
    this.#frameId = undefined;
    this.#isDeferred = false;
    this.#framePassCount = 0;
    this.#contestedFrameCount = wasDeferred ? this.#contestedFrameCount + 1 : 0;
    if (!wasDeferred) return;
    const contested = this.#contestedFrameCount >= MAX_CONTESTED_FRAMES;
    if (contested) this.#contestedFrameCount = 0;
    this.#runPass(contested);
  };
}
