import type { Environment, Locality } from '../../../microkernel/index.ts';
import type { Turn } from '../records.ts';
import type { TranscriptWriter } from '../transcript.ts';
import { TEXT_SAVE_INTERVAL_MS, TEXT_RENDER_INTERVAL_MS } from './limits.ts';

type ModelTurn = Extract<Turn, { type: 'model' }>;

/**
 * Streams one step's reply into the transcript, across retries. No turn is added while the reply is empty.
 */
export class ModelResponseWriter {
  readonly #transcript: TranscriptWriter;
  readonly #environment: Environment;
  readonly #locality: Locality;
  /** The attempt whose partial text is the transcript's last turn. */
  #lastTurnSource: 'none' | 'this attempt' | 'a failed attempt' = 'none';
  #text = '';
  #cancelSaveTimer: (() => void) | undefined;
  #cancelRenderTimer: (() => void) | undefined;

  constructor(transcript: TranscriptWriter, environment: Environment, locality: Locality) {
    this.#transcript = transcript;
    this.#environment = environment;
    this.#locality = locality;
  }

  append(chunk: string): void {
    this.#text += chunk;
    // Throttled with a timer, because a background tab gets no animation frames.
    this.#cancelRenderTimer ??= this.#environment.after(TEXT_RENDER_INTERVAL_MS, () => this.#flushText());
  }

  /** Keeps the failed attempt's text as a partial turn until a later attempt replaces it. */
  abandonAttempt(): void {
    this.#flushText();
    if (this.#lastTurnSource === 'this attempt') {
      this.#lastTurnSource = 'a failed attempt';
      this.#save();
    }
    this.#text = '';
  }

  finish(turn: ModelTurn): void {
    this.#cancelRenderTimer?.();
    this.#cancelSaveTimer?.();
    if (turn.text.trim() !== '' || turn.calls.length > 0) this.#writeTurn(turn);
  }

  #flushText(): void {
    this.#cancelRenderTimer?.();
    this.#cancelRenderTimer = undefined;
    if (this.#text.trim() === '') return;
    this.#writeTurn({ type: 'model', text: this.#text, calls: [], partial: true });
    this.#cancelSaveTimer ??= this.#environment.after(TEXT_SAVE_INTERVAL_MS, () => this.#save());
  }

  #save(): void {
    this.#cancelSaveTimer?.();
    this.#cancelSaveTimer = undefined;
    // A failure is reported by the final save of the step or the run.
    this.#transcript.save().catch(() => undefined);
  }

  #writeTurn(turn: ModelTurn): void {
    if (this.#lastTurnSource === 'a failed attempt') this.#transcript.amend({ replaced: true });
    if (this.#lastTurnSource === 'this attempt') this.#transcript.amend({ partial: undefined, ...turn });
    else this.#transcript.add({ ...turn, ...(this.#locality === 'local' && { local: true }) });
    this.#lastTurnSource = 'this attempt';
  }
}
