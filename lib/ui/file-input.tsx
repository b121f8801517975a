import type { JSX, RefObject } from 'preact';

interface Props {
  /** Click it to open the browser's picker. */
  readonly input: RefObject<HTMLInputElement | null>;
  readonly label: string;
  readonly accept?: string;
  readonly multiple?: boolean;
  readonly onFiles: (files: File[]) => void;
}

export function FileInput({ input, label, accept, multiple = true, onFiles }: Props): JSX.Element {
  return (
    <input
      ref={input}
      type="file"
      aria-label={label}
      accept={accept}
      multiple={multiple}
      hidden
      onChange={({ currentTarget }) => {
        onFiles([...(currentTarget.files ?? [])]);
        // Otherwise selecting the same file again would fire no `change` event.
        currentTarget.value = '';
      }}
    />
  );
}
