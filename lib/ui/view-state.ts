import { effect } from '@preact/signals';
import type * as z from 'zod';

/** The part of the storage plugin's `Drafts` service that is used here. */
interface DraftService {
  open<Value>(
    name: string,
    schema: z.ZodType<Value>,
    options: { keepsLatestOnly: true },
  ): Promise<{
    get(key: string): { readonly value: Value } | undefined;
    set(key: string, value: Value, dataClass: 'private'): void;
  }>;
}

export interface ViewState<State> {
  /** The state that was stored when the window or the tab closed. */
  readonly previous: State | undefined;
  /** Stores the result whenever a signal that `read` uses changes, until the returned function is called. */
  readonly track: (read: () => State) => () => void;
}

/** Loads the state of an app's window. It is stored as private data, since it can name a private file. */
export async function loadViewState<State>(
  drafts: DraftService,
  schema: z.ZodType<State>,
): Promise<ViewState<State>> {
  const states = await drafts.open('view', schema, { keepsLatestOnly: true });
  const previous = states.get('window')?.value;
  return {
    previous,
    track: (read) => {
      let lastJson = previous && JSON.stringify(previous);
      return effect(() => {
        const state = read();
        const json = JSON.stringify(state);
        // With nothing stored, the first state is the default, and needs no write.
        if (lastJson !== undefined && json !== lastJson) states.set('window', state, 'private');
        lastJson = json;
      });
    },
  };
}
