import type { JSX } from 'preact';

const MODIFIERS = ['Control', 'Meta', 'Alt', 'Shift'] as const;
const KEY_LABELS: Readonly<Record<string, string>> = {
  Control: 'Ctrl',
  Meta: 'Cmd',
  Period: '.',
  Comma: ',',
};

export interface KeyChord {
  readonly modifiers: readonly (typeof MODIFIERS)[number][];
  /** The physical key's `KeyboardEvent.code`, because Shift changes `key`. */
  readonly code: string;
}

export function isChordPressed({ modifiers, code }: KeyChord, event: KeyboardEvent): boolean {
  return (
    event.code === code && MODIFIERS.every((key) => event.getModifierState(key) === modifiers.includes(key))
  );
}

export function KeyChordLabel({ chord }: { chord: KeyChord }): JSX.Element {
  return (
    <span class="keys">
      {[...chord.modifiers, chord.code].map((key) => (
        <kbd key={key}>{KEY_LABELS[key] ?? key.replace(/^(Key|Digit)/, '')}</kbd>
      ))}
    </span>
  );
}
