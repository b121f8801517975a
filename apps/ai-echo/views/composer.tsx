import { ArrowUp, GitFork, Square } from 'lucide-preact';
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { describeEncoding } from '../../../lib/text/encodings.ts';
import { Button, IconButton, Notice } from '../../../lib/ui/components.tsx';
import { FileInput } from '../../../lib/ui/file-input.tsx';
import { isLocalOnly } from '../../../microkernel/index.ts';
import { COMMANDS } from '../commands.ts';
import type { ConversationController } from '../echo.ts';
import { sendMessage } from '../run-commands.ts';
import { AttachmentList } from './attachment-list.tsx';
import { ConfirmationNotice } from './confirmation-notice.tsx';
import type { WorkspaceActions } from './workspace-actions.ts';
import { EndpointNotice } from './endpoint-notice.tsx';
import { PrivacyNotice } from './privacy-notice.tsx';
import { ProviderRow } from './provider-row.tsx';
import { RunUsageMeter } from './run-meter.tsx';

const NON_ASCII_SAMPLE = /\S{0,10}\P{ASCII}\S{0,20}/u;

export function MessageComposer({
  echo,
  actions,
}: {
  echo: ConversationController;
  actions: WorkspaceActions;
}): JSX.Element {
  const textareaRef = useRef<HTMLTextAreaElement>(null);
  const fileInputRef = useRef<HTMLInputElement>(null);
  const { draft, attachments, meter } = echo.chat.value;
  const activeRun = echo.runner.activeRun.value;
  const suggestions = /^\/[a-z]*$/.test(draft.value)
    ? COMMANDS.filter(({ name }) => name.startsWith(draft.value.slice(1)))
    : [];
  const submitDraft = (): void => void (activeRun || echo.actionState.run(() => sendMessage(echo)));
  const completeCommand = (name: string): void => {
    draft.value = `/${name} `;
    textareaRef.current?.focus();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const [firstSuggestion] = suggestions;
    const shouldComplete =
      firstSuggestion &&
      !event.shiftKey &&
      (event.key === 'Tab' || (event.key === 'Enter' && draft.value !== `/${firstSuggestion.name}`));
    if (!shouldComplete && (event.key !== 'Enter' || event.shiftKey || event.isComposing)) return;
    event.preventDefault();
    if (shouldComplete) completeCommand(firstSuggestion.name);
    else submitDraft();
  };
  const onPaste = (event: ClipboardEvent): void => {
    // Office applications put an image of the copied text on the clipboard too, so prefer `text/plain`.
    if (!event.clipboardData?.files.length || event.clipboardData.types.includes('text/plain')) return;
    event.preventDefault();
    actions.attachFiles([...event.clipboardData.files]);
  };

  return (
    <div class="composer" data-live-region="composer">
      <Notices echo={echo} actions={actions} />
      {meter.value && <RunUsageMeter meter={meter.value} />}
      {suggestions.length > 0 && (
        <div class="suggestions">
          {suggestions.map(({ name, usage, summary }) => (
            <button key={name} type="button" class="suggestion" onClick={() => completeCommand(name)}>
              <code>{usage}</code>
              <span class="muted">{summary}</span>
            </button>
          ))}
        </div>
      )}
      <div class="composer-box">
        {attachments.value.length > 0 && (
          <AttachmentList
            attachments={attachments.value}
            onRemove={(file) => {
              attachments.value = attachments.value.filter((attachment) => attachment !== file);
              echo.actionState.undoOffer.value = {
                message: `“${file.name}” was removed.`,
                undo: async () => {
                  const { appendAttachment } = await import('../attachments.ts');
                  attachments.value = appendAttachment(attachments.value, file);
                },
              };
              if (!activeRun) echo.confirmation.cancel();
            }}
          />
        )}
        <textarea
          ref={textareaRef}
          aria-label="Message"
          dir="auto"
          placeholder={
            echo.endpoints.value.length > 0
              ? 'Ask for anything, or type /'
              : 'Paste a patch, or type / for commands'
          }
          value={draft.value}
          onInput={({ currentTarget }) => {
            draft.value = currentTarget.value;
            // The pending confirmation concerned the previous text.
            if (!activeRun) echo.confirmation.cancel();
          }}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
        />
        <FileInput input={fileInputRef} label="Files to attach" onFiles={actions.attachFiles} />
        <div class="composer-tools">
          <ProviderRow echo={echo} actions={actions} onAttach={() => fileInputRef.current?.click()} />
          <span data-live-patch-lock>
            {activeRun ? (
              <IconButton key="stop" icon={Square} variant="primary" label="Stop" onClick={activeRun.stop} />
            ) : (
              <IconButton
                key="send"
                icon={ArrowUp}
                variant="primary"
                label="Send"
                disabled={draft.value.trim() === '' && attachments.value.length === 0}
                onClick={submitDraft}
              />
            )}
          </span>
        </div>
      </div>
    </div>
  );
}

function Notices({
  echo,
  actions,
}: {
  echo: ConversationController;
  actions: WorkspaceActions;
}): JSX.Element {
  const chat = echo.chat.value;
  const { dataClass, turns } = chat.conversation.value;
  const runningChat = echo.runner.activeRun.value?.chat;
  const pendingConfirmation = echo.confirmation.pending.value;
  const needsLocalModel = isLocalOnly(dataClass) && echo.endpoint.value?.locality === 'remote';
  return (
    // Notices can quote a private title, or the name of a file that was never sent.
    <div class="composer-notices" data-classification="private">
      {echo.actionState.error.value && <Notice tone="bad">{echo.actionState.error.value}</Notice>}
      {runningChat && runningChat !== chat && (
        <Notice tone="neutral">
          <span>AI Echo is working in “{runningChat.conversation.value.title}”.</span>
          <Button onClick={() => echo.open(runningChat.conversation.value)}>Go there</Button>
        </Notice>
      )}
      {chat.attachments.value.map(
        (file, index) =>
          'text' in file &&
          file.assumedEncoding && (
            <Notice key={index} tone="warn">
              “{file.name}”: {describeEncoding(file.assumedEncoding)} If “
              {NON_ASCII_SAMPLE.exec(file.text)?.[0]}” looks wrong, remove it and attach a UTF-8 copy.
            </Notice>
          ),
      )}
      <PrivacyNotice echo={echo} />
      <EndpointNotice echo={echo} openSettings={actions.openSettings} />
      {pendingConfirmation && <ConfirmationNotice pending={pendingConfirmation} />}
      {needsLocalModel && (
        <Notice tone="warn">
          <span>This conversation is {dataClass}, so it needs a local model.</span>
          <div class="row">
            <Button onClick={actions.openSettings}>Choose a model</Button>
            {turns.length > 0 && (
              <Button
                icon={GitFork}
                onClick={() => void echo.actionState.run(() => echo.forkWithoutPrivateData())}
              >
                Fork without the private part
              </Button>
            )}
          </div>
        </Notice>
      )}
    </div>
  );
}
