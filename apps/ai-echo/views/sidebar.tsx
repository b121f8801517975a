import { useSignal } from '@preact/signals';
import { LoaderCircle, Lock, Plus, Settings, Upload } from 'lucide-preact';
import type { JSX } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { forEachFile } from '../../../lib/ui/async-action-state.ts';
import { Button, IconButton } from '../../../lib/ui/components.tsx';
import { FileInput } from '../../../lib/ui/file-input.tsx';
import { isLocalOnly } from '../../../microkernel/index.ts';
import type { ConversationController } from '../echo.ts';
import { MAX_TITLE_CHARACTERS } from '../limits.ts';
import { searchConversations, type SearchHit } from '../search.ts';
import { findTitleSource } from '../untrusted.ts';

interface Props {
  readonly echo: ConversationController;
  readonly inSettings: boolean;
  /** `matchedTurnIndex` is the turn to scroll to. */
  readonly showChat: (matchedTurnIndex?: number) => void;
  readonly showSettings: () => void;
}

export function ConversationSidebar({ echo, inSettings, showChat, showSettings }: Props): JSX.Element {
  const query = useSignal('');
  const fileInputRef = useRef<HTMLInputElement>(null);
  const conversations = echo.library.conversations.value;
  const hits = useMemo(() => searchConversations(conversations, query.value), [conversations, query.value]);
  const isSearching = query.value.trim() !== '';
  const unsentChats = echo.chats.value.filter(
    (chat) => chat !== echo.chat.value && chat.hasDraft && chat.turns().length === 0,
  );
  const openConversation = (hit?: SearchHit): void => {
    echo.open(hit?.conversation);
    showChat(hit?.turn?.index);
  };
  const importFiles = async (files: File[]): Promise<void> => {
    showChat();
    await echo.actionState.run(() => forEachFile(files, (file) => echo.importFile(file)));
  };
  return (
    <nav class="echo-sidebar" aria-label="Conversations" data-live-region="sidebar">
      <Button icon={Plus} onClick={() => openConversation()}>
        New conversation
      </Button>
      <div class="field">
        <input
          type="search"
          aria-label="Search conversations"
          placeholder="Search"
          value={query.value}
          onInput={({ currentTarget }) => (query.value = currentTarget.value)}
        />
      </div>
      {/* The search results would leak the query, and the content of private conversations, to an inspecting agent. */}
      <div class="conversation-list" data-classification={isSearching ? 'private' : undefined}>
        {unsentChats.map(({ id, conversation, draft, attachments }) => (
          <button
            key={id}
            type="button"
            class="side-link"
            data-classification="private"
            onClick={() => (echo.open(conversation.value), showChat())}
          >
            <span class="truncated muted">
              Unsent: {draft.value.slice(0, MAX_TITLE_CHARACTERS) || attachments.value[0]?.name}
            </span>
          </button>
        ))}
        <ul>
          {hits.map((hit) => {
            const { id, title, dataClass } = hit.conversation;
            return (
              <li
                key={id}
                data-classification={isLocalOnly(dataClass) ? dataClass : undefined}
                data-untrusted-source={findTitleSource(hit.conversation)}
              >
                <button
                  type="button"
                  class="side-link"
                  title={title}
                  aria-current={id === echo.chat.value.conversation.peek().id && !inSettings}
                  onClick={() => openConversation(hit)}
                >
                  <span class="conversation-words">
                    <span class="truncated">{title}</span>
                    {hit.turn && <small class="muted">{hit.turn.excerpt}</small>}
                  </span>
                  {echo.runner.activeRun.value?.chat.conversation.peek().id === id && (
                    <LoaderCircle class="spinning" size={13} aria-label="Running" />
                  )}
                  {isLocalOnly(dataClass) && <Lock size={13} aria-label="Private" />}
                </button>
              </li>
            );
          })}
        </ul>
        {hits.length === 0 && (
          <p class="muted">{isSearching ? 'No conversation has those words.' : 'No conversations yet.'}</p>
        )}
      </div>
      <div class="echo-sidebar-foot" data-live-patch-lock>
        <Button icon={Settings} variant="quiet" onClick={showSettings}>
          Settings
        </Button>
        <IconButton
          icon={Upload}
          label="Import conversations"
          onClick={() => fileInputRef.current?.click()}
        />
        <FileInput
          input={fileInputRef}
          label="Conversations to import"
          accept=".json,application/json"
          onFiles={(files) => void importFiles(files)}
        />
      </div>
    </nav>
  );
}
