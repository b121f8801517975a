import { FileText, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { IconButton } from '../../../lib/ui/components.tsx';
import { formatBytes } from '../../../lib/ui/format.ts';
import type { Attachment } from '../records.ts';

interface Props {
  readonly attachments: readonly Attachment[];
  readonly onRemove?: ((attachment: Attachment) => void) | undefined;
}

export function AttachmentList({ attachments, onRemove }: Props): JSX.Element {
  return (
    // An unsent attachment is private, like the draft text.
    <ul class="attachments" aria-label="Attached files" data-classification={onRemove && 'private'}>
      {attachments.map((file, index) => (
        <li key={index}>
          {'base64' in file && file.mediaType !== 'application/pdf' ? (
            <img src={`data:${file.mediaType};base64,${file.base64}`} alt="" />
          ) : (
            <FileText size={15} />
          )}
          <span class="truncated">{file.name}</span>
          <small class="muted">
            {formatBytes('text' in file ? file.text.length : file.base64.length * 0.75)}
          </small>
          {onRemove && <IconButton icon={X} label={`Remove ${file.name}`} onClick={() => onRemove(file)} />}
        </li>
      ))}
    </ul>
  );
}
