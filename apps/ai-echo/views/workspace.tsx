import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import * as z from 'zod';
import '../../../lib/highlight/highlight.css';
import '../../../lib/markdown/markdown.css';
import { mountView } from '../../../lib/ui/components.tsx';
import { UndoBar } from '../../../lib/ui/undo-bar.tsx';
import { loadViewState } from '../../../lib/ui/view-state.ts';
import type { PluginContext } from '../../../microkernel/index.ts';
import type { ArtifactIntent, ArtifactReference } from '../../../plugins/artifacts/contract.ts';
import { Drafts } from '../../../plugins/storage/contract.ts';
import {
  AppWindow,
  Windows,
  type FrameRect,
  type Scene,
} from '../../../plugins/webgpu-compositor/contract.ts';
import { manifest as studio } from '../../artifact-studio/contract.ts';
import { ComposerDrafts } from '../composer-drafts.ts';
import { manifest } from '../contract.ts';
import { ConversationController } from '../echo.ts';
import { pickElement } from '../picker.ts';
import type { DataClassPropagator } from '../privacy/class-propagator.ts';
import { observeControl, observeIntent } from '../run-commands.ts';
import { MessageComposer } from './composer.tsx';
import { ConversationView, loadTurnView } from './conversation.tsx';
import type { WorkspaceActions } from './workspace-actions.ts';
import './echo.css';
import { EditForm } from './edit-form.tsx';
import { EchoSettingsView } from './settings.tsx';
import { ConversationSidebar } from './sidebar.tsx';
import { TitleBar } from './title-bar.tsx';

const EchoViewState = z.strictObject({ conversationId: z.string().optional() });

export async function mountWorkspace(
  context: PluginContext,
  propagator: DataClassPropagator,
  content: HTMLElement,
): Promise<() => void> {
  const echo = new ConversationController(context, propagator);
  const [drafts, { previous, track }] = await Promise.all([
    ComposerDrafts.open(echo),
    loadViewState(context.resolve(Drafts), EchoViewState),
  ]);
  const chatsWithDrafts = await drafts.restore();
  await echo.start(chatsWithDrafts.get(previous?.conversationId ?? ''), previous?.conversationId);
  const stopTrackingDrafts = drafts.track();
  const stopTrackingView = track(() => {
    const { id, hasDraft, conversation } = echo.chat.value;
    return { conversationId: hasDraft || conversation.value.turns.length > 0 ? id : undefined };
  });
  // The subscriber also runs immediately, which loads the other conversations.
  const stopRefreshing = propagator.passCount.subscribe(() => void echo.refresh());
  const preloadTurnView = (): Promise<boolean> => echo.actionState.runInBackground(loadTurnView);
  if (echo.chat.value.turns().length > 0) await preloadTurnView();
  else content.addEventListener('input', () => void preloadTurnView(), { once: true });
  const refreshIfVisible = (): void => void (document.hidden || echo.refresh());
  document.addEventListener('visibilitychange', refreshIfVisible);
  const windows = context.resolve(Windows);
  // The Files app can restore or delete a conversation while this window is in the background.
  const isOnTop = (): boolean => windows.getScene().windows.at(-1)?.appId === manifest.id;
  let wasOnTop = isOnTop();
  const stopWatching = windows.subscribe(() => {
    if (isOnTop() && !wasOnTop) refreshIfVisible();
    wasOnTop = isOnTop();
  });
  const pickTarget = async (): Promise<HTMLElement | undefined> => {
    // If this window fills the viewport, minimise it so that the other windows can be picked.
    const otherWindows = windows
      .getScene()
      .windows.filter(({ appId, minimised }) => appId !== manifest.id && !minimised);
    if (content.clientWidth >= innerWidth && otherWindows.length > 0)
      windows.dispatch({ type: 'minimise', appId: manifest.id });
    const pickedElement = await pickElement(echo.viewer);
    windows.open(manifest.id);
    return pickedElement;
  };
  const openArtifact = windows.has(studio.id)
    ? (reference: ArtifactReference): void =>
        windows.send(studio.id, reference, findAdjacentFrame(windows.getScene()))
    : undefined;
  const stopReceiving = context
    .resolve(AppWindow)
    .onMessage((intent) => void echo.actionState.run(() => observeIntent(echo, intent as ArtifactIntent)));
  const stopObserving = echo.viewer.subscribeToEvents(
    (event) => void echo.actionState.runInBackground(() => observeControl(echo, event)),
  );
  const unmount = mountView(
    <Workspace echo={echo} pickTarget={pickTarget} openArtifact={openArtifact} />,
    content,
  );
  return () => {
    document.removeEventListener('visibilitychange', refreshIfVisible);
    stopTrackingDrafts();
    stopTrackingView();
    stopRefreshing();
    stopWatching();
    stopReceiving();
    stopObserving();
    unmount();
    echo.confirmation.cancel();
    echo.runner.close();
  };
}

const GAP_PX = 20;
const MIN_WIDTH_PX = 480;

/** A frame on the wider side of AI Echo's window, if it is at least `MIN_WIDTH_PX` wide. */
function findAdjacentFrame({ area, windows }: Scene): FrameRect | undefined {
  const echoFrame = windows.find(({ appId, zone }) => appId === manifest.id && !zone)?.frame;
  if (!echoFrame) return undefined;
  const [leftWidth, rightWidth] = [echoFrame.x, area.width - echoFrame.x - echoFrame.width];
  const width = Math.max(leftWidth, rightWidth) - 2 * GAP_PX;
  return width < MIN_WIDTH_PX
    ? undefined
    : { ...echoFrame, width, x: leftWidth > rightWidth ? GAP_PX : echoFrame.x + echoFrame.width + GAP_PX };
}

interface Props extends Pick<WorkspaceActions, 'openArtifact'> {
  readonly echo: ConversationController;
  readonly pickTarget: () => Promise<HTMLElement | undefined>;
}

function Workspace({ echo, pickTarget, openArtifact }: Props): JSX.Element {
  const inSettings = useSignal(false);
  const drawerOpen = useSignal(false);
  const matchedTurnIndex = useSignal<number | undefined>(undefined);
  const chat = echo.chat.value;
  const pickedElement = chat.pickedElement;
  const showView = (isSettings: boolean, turnIndex?: number): void => {
    inSettings.value = isSettings;
    matchedTurnIndex.value = turnIndex;
    drawerOpen.value = false;
  };
  const actions: WorkspaceActions = {
    openArtifact,
    openSettings: () => showView(true),
    startPicker: () => void pickTarget().then((element) => (pickedElement.value = element)),
    attachFiles: (files) => void echo.actionState.run(() => chat.attach(files)),
  };
  const onDrag = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    // The browser would otherwise navigate to the dropped file.
    event.preventDefault();
    if (event.type === 'drop') actions.attachFiles([...event.dataTransfer.files]);
  };

  return (
    <div
      class="echo"
      data-live-region="workspace"
      data-drawer={drawerOpen.value ? 'open' : 'closed'}
      onDragOver={onDrag}
      onDrop={onDrag}
    >
      <ConversationSidebar
        echo={echo}
        inSettings={inSettings.value}
        showChat={(turnIndex) => showView(false, turnIndex)}
        showSettings={actions.openSettings}
      />
      <div class="echo-main">
        <TitleBar
          key={chat}
          echo={echo}
          inSettings={inSettings.value}
          drawerOpen={drawerOpen.value}
          toggleDrawer={() => (drawerOpen.value = !drawerOpen.value)}
        />
        {inSettings.value ? (
          <EchoSettingsView echo={echo} onClose={() => showView(false)} />
        ) : (
          <>
            <ConversationView
              key={chat}
              echo={echo}
              actions={actions}
              matchedTurnIndex={matchedTurnIndex.value}
            />
            {pickedElement.value && (
              <EditForm
                key={pickedElement.value}
                echo={echo}
                target={pickedElement.value}
                onClose={() => (pickedElement.value = undefined)}
              />
            )}
            <MessageComposer key={chat.draft} echo={echo} actions={actions} />
          </>
        )}
        <UndoBar attempts={echo.actionState} />
      </div>
    </div>
  );
}
