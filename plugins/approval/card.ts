import { createElement } from '../../lib/ui/element.ts';
import { createDialog, DialogOverlay } from '../../lib/ui/overlay.ts';
import type { ApprovalRequest, ScreenPreview } from '../../microkernel/index.ts';
import { renderCardContent } from './card-content.ts';
import styles from './card.css?inline';
import type { ApprovalResponse } from './contract.ts';
import { APPROVE_DELAY_MS } from './limits.ts';
import { minimizeCardOverlap } from './placement.ts';

/** The built-in approval card: in the top layer, outside every surface. */
export function showApprovalCard(
  request: ApprovalRequest,
  signal: AbortSignal,
  onScreen: ScreenPreview | undefined,
): Promise<ApprovalResponse> {
  return new Promise((resolve) => {
    const isPageFocused = ![null, document.body].includes(document.activeElement as HTMLElement | null);
    const closeCard = (response: ApprovalResponse): void => {
      clearTimeout(enableTimer);
      content.dispose();
      overlay.close();
      resolve(response);
    };

    const content = renderCardContent(request, onScreen, closeCard);
    const dialog = createDialog('summary', ...content.sections);
    const overlay = new DialogOverlay(dialog, {
      tagName: 'webgpu-os-approval',
      styles,
      prefersModal: false,
      // A modal card blocks the page until it is answered.
      onCloseRequest: () => (dialog.open ? closeCard(false) : overlay.restoreFocus()),
    });
    overlay.root.append(
      createElement(
        'span',
        { role: 'alert', class: 'announcement' },
        'Approval needed. Press Alt+A to review it.',
      ),
    );
    let enableTimer: ReturnType<typeof setTimeout> | undefined;
    const restartApproveDelay = (): void => {
      clearTimeout(enableTimer);
      for (const button of content.approveButtons) button.disabled = true;
      enableTimer = setTimeout(
        () => content.approveButtons.forEach((button) => (button.disabled = false)),
        APPROVE_DELAY_MS,
      );
    };
    const positionCard = (): void => {
      // Restart the delay after a move, which could put a button under a click aimed at something else.
      if (minimizeCardOverlap(dialog, onScreen?.getBoundingBoxes() ?? [])) restartApproveDelay();
    };

    positionCard();
    const options = { signal: overlay.signal };
    const captureOptions = { ...options, capture: true };
    signal.addEventListener('abort', () => closeCard(false), options);
    addEventListener('resize', positionCard, options);
    addEventListener('scrollend', positionCard, captureOptions);
    addEventListener(
      'keydown',
      ({ altKey, code }) => altKey && code === 'KeyA' && overlay.focus(),
      captureOptions,
    );
    // Take focus only if no element has it, so that a keystroke meant for a field never reaches the card.
    if (!isPageFocused) dialog.focus();
  });
}
