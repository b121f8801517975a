import type { JSX } from 'preact';

interface Props<DataClass extends string> {
  readonly classes: readonly DataClass[];
  readonly value: DataClass;
  readonly onPick: (dataClass: DataClass) => void;
}

export function DataClassPicker<DataClass extends string>({
  classes,
  value,
  onPick,
}: Props<DataClass>): JSX.Element {
  return (
    <select
      class="class-picker"
      aria-label="Data class"
      title="Private and restricted data is never given to a remote model"
      data-live-patch-lock
      value={value}
      onChange={({ currentTarget }) => onPick(currentTarget.value as DataClass)}
    >
      {classes.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}
