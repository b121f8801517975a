import { useSignal } from '@preact/signals';
import { Pencil } from 'lucide-preact';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Button, IconButton, StatusBadge } from '../../../lib/ui/components.tsx';
import type { ConversationController } from '../echo.ts';
import type { Attachment, Turn } from '../records.ts';
import { resendMessage } from '../run-commands.ts';
import { AttachmentList } from './attachment-list.tsx';

interface Props {
  readonly echo: ConversationController;
  readonly turn: Extract<Turn, { type: 'user' }>;
  readonly index: number;
}

export function UserMessage({
  echo,
  turn: { text, attachments, replaced, secretDecision },
  index,
}: Props): JSX.Element {
  const isEditing = useSignal(false);
  const removedAttachments = useSignal<readonly Attachment[]>([]);
  const remainingAttachments = (attachments ?? []).filter((file) => !removedAttachments.value.includes(file));
  const closeEditor = (): void => {
    isEditing.value = false;
    removedAttachments.value = [];
  };
  const submitEdit = (editedText: string): void =>
    void echo.actionState.run(() =>
      resendMessage(echo, index, { text: editedText, attachments: remainingAttachments }, closeEditor),
    );
  return (
    <div class="message from-operator">
      {remainingAttachments.length > 0 && (
        <AttachmentList
          attachments={remainingAttachments}
          onRemove={
            isEditing.value
              ? (file) => (removedAttachments.value = [...removedAttachments.value, file])
              : undefined
          }
        />
      )}
      {isEditing.value ? (
        <MessageEditor
          text={text}
          allowEmpty={remainingAttachments.length > 0}
          onSubmit={submitEdit}
          onClose={closeEditor}
        />
      ) : (
        <div class="bubble-row">
          {!replaced && (
            <div class="message-actions">
              <IconButton icon={Pencil} label="Edit and resend" onClick={() => (isEditing.value = true)} />
            </div>
          )}
          {text !== '' && (
            <p class="bubble" dir="auto">
              {text}
            </p>
          )}
        </div>
      )}
      {secretDecision === 'redact' && (
        <StatusBadge tone="neutral">Secret withheld from remote models</StatusBadge>
      )}
    </div>
  );
}

interface EditorProps {
  readonly text: string;
  readonly allowEmpty: boolean;
  readonly onSubmit: (text: string) => void;
  readonly onClose: () => void;
}

function MessageEditor({ text, allowEmpty, onSubmit, onClose }: EditorProps): JSX.Element {
  const editedText = useSignal(text);
  const textareaRef = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    textareaRef.current?.focus();
    textareaRef.current?.setSelectionRange(text.length, text.length);
  }, [text]);
  const canSubmit = allowEmpty || editedText.value.trim() !== '';
  const submitIfValid = (): void => (canSubmit ? onSubmit(editedText.value.trim()) : undefined);
  return (
    <div class="composer-box message-editor">
      <textarea
        ref={textareaRef}
        aria-label="Edited text"
        dir="auto"
        value={editedText.value}
        onInput={({ currentTarget }) => (editedText.value = currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key === 'Escape') onClose();
          if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
          event.preventDefault();
          submitIfValid();
        }}
      />
      <div class="row">
        <Button onClick={onClose}>Cancel</Button>
        <Button variant="primary" disabled={!canSubmit} onClick={submitIfValid}>
          Resend
        </Button>
      </div>
    </div>
  );
}
