import { Braces, Lock, MousePointerClick, Plug, Sparkles } from 'lucide-preact';
import type { JSX } from 'preact';
import { Button, EmptyState } from '../../../lib/ui/components.tsx';
import { isLocalOnly } from '../../../microkernel/index.ts';
import type { PatchDocument } from '../../../plugins/live-patch/contract.ts';
import type { ConversationController } from '../echo.ts';
import type { WorkspaceActions } from './workspace-actions.ts';

const SAMPLE_PATCH: PatchDocument = {
  title: 'Rename the Dashboard',
  surfaceId: 'app:os.dashboard',
  operations: [
    { op: 'set-text', region: 'header', text: 'Mission control' },
    { op: 'set-style', region: 'header', property: 'color', value: 'var(--accent-text)' },
  ],
};

export function WelcomeView({
  echo,
  actions,
}: {
  echo: ConversationController;
  actions: WorkspaceActions;
}): JSX.Element {
  if (isLocalOnly(echo.chat.value.conversation.value.dataClass)) {
    return (
      <EmptyState icon={Lock} title="A private conversation">
        <p>
          It goes only to a local model. No remote agent can read it, or anything that it makes. Its model
          cannot change what is on screen.
        </p>
      </EmptyState>
    );
  }
  return (
    <EmptyState icon={Sparkles} title="Change what is on screen">
      <p>
        Every change is previewed first, and you can undo it at any time.{' '}
        {echo.endpoint.value ? 'Ask below, or do it yourself.' : 'No model is needed to start.'}
      </p>
      <div class="welcome-actions">
        <Button icon={MousePointerClick} variant="primary" onClick={actions.startPicker}>
          Point at something
        </Button>
        <Button icon={Braces} onClick={() => insertSample(echo)}>
          Start from a sample patch
        </Button>
        {!echo.endpoint.value && (
          <Button icon={Plug} onClick={actions.openSettings}>
            Connect a model
          </Button>
        )}
      </div>
    </EmptyState>
  );
}

function insertSample({ chat, actionState }: ConversationController): void {
  const { draft } = chat.value;
  const [previousText, sampleJson] = [draft.value, JSON.stringify(SAMPLE_PATCH, null, 2)];
  draft.value = sampleJson;
  if (previousText !== '' && previousText !== sampleJson)
    actionState.undoOffer.value = {
      message: 'The sample replaced your message.',
      undo: () => (draft.value = previousText),
    };
}
