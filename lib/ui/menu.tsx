import { Check } from 'lucide-preact';
import type { ComponentType, JSX } from 'preact';

export interface MenuItem {
  readonly label: string;
  readonly detail?: string;
  readonly icon?: ComponentType<{ size?: number }>;
  /** If set, the item is a radio item. */
  readonly checked?: boolean;
  readonly disabled?: boolean;
  readonly run: () => void;
}

const STEP_BY_KEY: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

/** Opens from any button whose `popovertarget` is `id`. Locked, so no patch can change its labels. */
export function Menu({
  id,
  label,
  items,
}: {
  id: string;
  label: string;
  items: readonly MenuItem[];
}): JSX.Element {
  const getEnabledItems = (menu: Element): HTMLElement[] => [
    ...menu.querySelectorAll<HTMLElement>('button:enabled'),
  ];
  return (
    <div
      id={id}
      class="menu"
      popover="auto"
      role="menu"
      aria-label={label}
      data-live-patch-lock
      onToggle={({ currentTarget, newState }) =>
        newState === 'open' && getEnabledItems(currentTarget)[0]?.focus()
      }
      onKeyDown={(event) => {
        const step = STEP_BY_KEY[event.key];
        if (step === undefined) return;
        event.preventDefault();
        const enabledItems = getEnabledItems(event.currentTarget);
        enabledItems
          .at((enabledItems.indexOf(event.target as HTMLElement) + step) % enabledItems.length)
          ?.focus();
      }}
    >
      {items.map(({ label: itemLabel, detail, icon: Icon, checked, disabled, run }, index) => (
        <button
          key={index}
          type="button"
          class="side-link"
          role={checked === undefined ? 'menuitem' : 'menuitemradio'}
          aria-checked={checked}
          disabled={disabled}
          onClick={({ currentTarget }) => {
            currentTarget.parentElement?.hidePopover();
            run();
          }}
        >
          <span class="menu-icon">{checked ? <Check size={15} /> : Icon && <Icon size={15} />}</span>
          <span class="truncated spacer">{itemLabel}</span>
          {detail && <small class="muted">{detail}</small>}
        </button>
      ))}
    </div>
  );
}
