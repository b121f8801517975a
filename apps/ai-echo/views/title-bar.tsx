import { useSignal } from '@preact/signals';
import {
  Braces,
  Ellipsis,
  FileText,
  GitFork,
  Lock,
  LockOpen,
  PanelLeft,
  Pencil,
  Trash2,
} from 'lucide-preact';
import type { JSX } from 'preact';
import { Button, IconButton, StatusBadge } from '../../../lib/ui/components.tsx';
import { Menu, type MenuItem } from '../../../lib/ui/menu.tsx';
import { TextPrompt, type TextPromptOptions } from '../../../lib/ui/prompt.tsx';
import { downloadFile, toFileName } from '../../../lib/ui/download.ts';
import { isLocalOnly } from '../../../microkernel/index.ts';
import type { ConversationController } from '../echo.ts';
import { exportAsJson, exportAsMarkdown } from '../transfer.ts';
import { findTitleSource } from '../untrusted.ts';

const MENU_ID = 'echo-conversation-menu';

interface Props {
  readonly echo: ConversationController;
  readonly inSettings: boolean;
  readonly drawerOpen: boolean;
  readonly toggleDrawer: () => void;
}

export function TitleBar({ echo, inSettings, drawerOpen, toggleDrawer }: Props): JSX.Element {
  const promptRequest = useSignal<TextPromptOptions | undefined>(undefined);
  const chat = echo.chat.value;
  const conversation = chat.conversation.value;
  const { title, dataClass, untrusted, turns } = conversation;
  const isPrivate = isLocalOnly(dataClass);
  const disabled = echo.runner.activeRun.value?.chat === chat;
  const createActionHandler = (callback: () => Promise<unknown>) => (): void =>
    void echo.actionState.run(callback);
  const items: MenuItem[] = [
    {
      label: 'Rename',
      icon: Pencil,
      disabled,
      run: () =>
        (promptRequest.value = {
          label: 'Title',
          initialValue: title,
          action: 'Rename',
          run: (newTitle) => echo.rename(newTitle),
        }),
    },
    { label: 'Fork', icon: GitFork, disabled, run: createActionHandler(() => echo.fork()) },
    ...(isPrivate
      ? [
          {
            label: 'Fork without the private part',
            icon: GitFork,
            run: createActionHandler(() => echo.forkWithoutPrivateData()),
          },
        ]
      : []),
    {
      label: 'Export as JSON',
      icon: Braces,
      run: createActionHandler(async () =>
        downloadFile(
          toFileName(title, '.json'),
          'application/json',
          exportAsJson(await echo.getCheckedConversation()),
        ),
      ),
    },
    {
      label: 'Export as Markdown',
      icon: FileText,
      run: () => downloadFile(toFileName(title, '.md'), 'text/markdown', exportAsMarkdown(conversation)),
    },
    {
      label: 'Move to the Recycle Bin',
      icon: Trash2,
      disabled,
      run: createActionHandler(() => echo.delete(conversation)),
    },
  ];
  return (
    <>
      <div class="echo-bar" data-view={inSettings ? 'settings' : 'chat'}>
        <IconButton
          icon={PanelLeft}
          label="Conversations"
          aria-expanded={drawerOpen}
          onClick={toggleDrawer}
        />
        <span
          class="truncated spacer"
          data-classification={isPrivate ? dataClass : undefined}
          data-untrusted-source={inSettings ? undefined : findTitleSource(conversation)}
        >
          {inSettings ? 'Settings' : title || 'New conversation'}
        </span>
        {!inSettings && (
          <div class="echo-bar-tools" data-live-patch-lock>
            {untrusted && (
              <span
                title={`It holds text from ${untrusted}, so you are asked before it changes anything that it did not create.`}
              >
                <StatusBadge tone="warn">Untrusted text</StatusBadge>
              </span>
            )}
            <Button
              icon={isPrivate ? Lock : LockOpen}
              variant="quiet"
              title="A private conversation goes only to a local model"
              aria-pressed={isPrivate}
              disabled={disabled}
              onClick={createActionHandler(() => (isPrivate ? echo.undoPrivate() : echo.makePrivate()))}
            >
              {isPrivate ? 'Private' : 'Make private'}
            </Button>
            <IconButton icon={Ellipsis} label="More" disabled={turns.length === 0} popovertarget={MENU_ID} />
            <Menu id={MENU_ID} label="This conversation" items={items} />
          </div>
        )}
      </div>
      {promptRequest.value && (
        <TextPrompt
          question={promptRequest.value}
          attempts={echo.actionState}
          close={() => (promptRequest.value = undefined)}
        />
      )}
    </>
  );
}
