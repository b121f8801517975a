import { signal } from '@preact/signals';
import { Fragment, type ComponentChildren, type JSX } from 'preact';
import { useState } from 'preact/hooks';

type PanelName = 'launcher' | 'palette' | 'notifications';

/**
 * A popover opened later in the top layer would cover the approval card, so the shell opens none while this
 * is true.
 */
export const isApprovalPending = signal(false);

export function watchApprovalCards(): () => void {
  const observer = new MutationObserver(() => {
    isApprovalPending.value = document.querySelector('webgpu-os-approval') !== null;
    if (isApprovalPending.value) closePanel();
  });
  observer.observe(document.documentElement, { childList: true });
  return () => observer.disconnect();
}

export const getPanelId = (name: PanelName): string => `shell-${name}`;

export function togglePanel(name: PanelName): void {
  document.getElementById(getPanelId(name))?.togglePopover();
}

export function closePanel(): void {
  document.querySelector<HTMLElement>('.panel:popover-open')?.hidePopover();
}

interface Props {
  readonly name: PanelName;
  readonly label: string;
  readonly children: ComponentChildren;
}

/** Non-modal, so that "Stop all agents" stays operable. `children` are mounted only while it is open. */
export function ShellPanel({ name, label, children }: Props): JSX.Element {
  // Used as the key, so that `children` remount even if the panel reopens before they were unmounted.
  const [openedAt, setOpenedAt] = useState<number>();
  return (
    <div
      id={getPanelId(name)}
      class={`panel ${name}`}
      popover="auto"
      role="dialog"
      aria-label={label}
      tabIndex={-1}
      onBeforeToggle={(event) => {
        if (event.newState !== 'open') return;
        if (isApprovalPending.value) event.preventDefault();
        else setOpenedAt(event.timeStamp);
      }}
      onToggle={({ currentTarget }) => {
        // Unmount only after closing: the browser restores focus only if the panel still contains it when it
        // closes.
        if (!currentTarget.matches(':popover-open')) setOpenedAt(undefined);
        else if (!currentTarget.contains(document.activeElement)) currentTarget.focus();
      }}
    >
      {openedAt !== undefined && <Fragment key={openedAt}>{children}</Fragment>}
    </div>
  );
}
