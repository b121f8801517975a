import { ChevronDown, MousePointerClick, Paperclip, Settings } from 'lucide-preact';
import type { JSX } from 'preact';
import { Button, IconButton, StatusBadge } from '../../../lib/ui/components.tsx';
import { Menu } from '../../../lib/ui/menu.tsx';
import { isLocalOnly } from '../../../microkernel/index.ts';
import type { ConversationController } from '../echo.ts';
import type { WorkspaceActions } from './workspace-actions.ts';

const MODEL_MENU_ID = 'echo-model-menu';

/**
 * The region contains only buttons and labels, so a patch may restyle all of it. The locality indicator is
 * outside it, and locked.
 */
export function ProviderRow({
  echo,
  actions,
  onAttach,
}: {
  echo: ConversationController;
  actions: WorkspaceActions;
  onAttach: () => void;
}): JSX.Element {
  const chat = echo.chat.value;
  const endpoint = echo.endpoint.value;
  const { activeRun } = echo.runner;
  const menuItems = echo.endpoints.value.map((candidate) => ({
    label: candidate.model,
    detail: candidate.locality,
    checked: candidate === endpoint,
    disabled:
      activeRun.value?.chat === chat ||
      (candidate.locality === 'remote' && isLocalOnly(chat.conversation.value.dataClass)),
    run: () => echo.selectEndpoint(candidate),
  }));
  return (
    <>
      <div class="provider-row" data-live-region="provider-row">
        <IconButton icon={Paperclip} label="Attach files" onClick={onAttach} />
        <IconButton
          icon={MousePointerClick}
          label="Point and edit"
          disabled={activeRun.value !== undefined}
          onClick={actions.startPicker}
        />
        <Button icon={ChevronDown} variant="quiet" title="Choose a model" popovertarget={MODEL_MENU_ID}>
          {endpoint?.model ?? 'No model'}
        </Button>
      </div>
      <span class="spacer" data-live-patch-lock>
        {endpoint && (
          <StatusBadge tone={endpoint.locality === 'local' ? 'good' : 'neutral'}>
            {endpoint.locality}
          </StatusBadge>
        )}
      </span>
      <Menu
        id={MODEL_MENU_ID}
        label="Models"
        items={[...menuItems, { label: 'Set up models…', icon: Settings, run: actions.openSettings }]}
      />
    </>
  );
}
