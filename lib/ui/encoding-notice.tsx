import type { JSX } from 'preact';
import { decodeEditableText } from '../text/decode-text.ts';
import { describeEncoding, ENCODING_LABELS } from '../text/encodings.ts';
import { FormField, Notice } from './components.tsx';

interface Props {
  readonly content: string | Uint8Array | undefined;
  /** The user's selection, if it differs from the detected encoding. */
  readonly encoding: string | undefined;
  /** Undefined once there are edits, which depend on the current decoding. */
  readonly onSelect: ((encoding: string) => void) | undefined;
}

/** Shown above an editor whose stored `content` is text in another encoding than UTF-8. */
export function EncodingNotice({ content, encoding, onSelect }: Props): JSX.Element | null {
  const detectedEncoding = decodeEditableText(content)?.encoding ?? 'utf-8';
  if (detectedEncoding === 'utf-8') return null;
  const description = describeEncoding(encoding ?? detectedEncoding);
  return (
    <Notice tone="neutral">
      <span>{description ?? 'This file is UTF-16.'} Saving converts the text, as shown here, to UTF-8.</span>
      {description && onSelect && (
        <FormField label="If it looks wrong, choose its encoding">
          <select
            value={encoding ?? detectedEncoding}
            onChange={({ currentTarget }) => onSelect(currentTarget.value)}
          >
            {Object.entries(ENCODING_LABELS)
              .filter(([name]) => describeEncoding(name))
              .map(([name, label]) => (
                <option key={name} value={name}>
                  {label}
                </option>
              ))}
          </select>
        </FormField>
      )}
    </Notice>
  );
}
