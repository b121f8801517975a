import { ListenerSet } from '../../../lib/async/listeners.ts';
import type { ControlEvent } from '../contract.ts';
import { MAX_CONTROL_EVENTS } from '../engine/limits.ts';

/** The most recent events from generated controls. Stored only in memory. */
export class EventJournal {
  readonly additions = new ListenerSet<ControlEvent>();
  #events: ControlEvent[] = [];
  #sequence = 0;

  add(event: Omit<ControlEvent, 'sequence' | 'authoritative'>): void {
    const entry: ControlEvent = { ...event, sequence: ++this.#sequence, authoritative: false };
    this.#events = [...this.#events.slice(1 - MAX_CONTROL_EVENTS), entry];
    this.additions.notify(structuredClone(entry));
  }

  listAfter(sequence: number): ControlEvent[] {
    return structuredClone(this.#events.filter((event) => event.sequence > sequence));
  }
}
