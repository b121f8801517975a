import { createElement } from '../../../../lib/ui/element.ts';

let nextId = 0;

export function buildTabs(pages: readonly { label: string; panel: HTMLElement }[]): HTMLElement {
  const tabs = pages.map(({ label, panel }, index) => {
    panel.id = `ui-panel-${nextId++}`;
    panel.role = 'tabpanel';
    panel.ariaLabel = label;
    panel.tabIndex = 0;
    // The browser can report an invalid input only if its tab panel is visible.
    panel.addEventListener('invalid', () => selectTab(index), { capture: true });
    const tab = createElement(
      'button',
      { type: 'button', role: 'tab', class: 'ui-tab', 'aria-controls': panel.id },
      label,
    );
    tab.addEventListener('click', () => selectTab(index));
    tab.addEventListener('keydown', (event) => {
      const indexByKey: Record<string, number> = {
        ArrowLeft: index - 1,
        ArrowRight: index + 1,
        Home: 0,
        End: -1,
      };
      const nextIndex = indexByKey[event.key];
      if (nextIndex === undefined) return;
      event.preventDefault();
      const targetIndex = (nextIndex + pages.length) % pages.length;
      selectTab(targetIndex);
      tabs[targetIndex]?.focus();
    });
    return tab;
  });
  function selectTab(selectedIndex: number): void {
    for (const [index, { panel }] of pages.entries()) panel.hidden = index !== selectedIndex;
    for (const [index, tab] of tabs.entries()) {
      tab.ariaSelected = String(index === selectedIndex);
      tab.tabIndex = index === selectedIndex ? 0 : -1;
    }
  }
  selectTab(0);
  const tabList = createElement('div', { role: 'tablist', class: 'ui-tablist' }, ...tabs);
  return createElement('div', { class: 'ui-stack' }, tabList, ...pages.map(({ panel }) => panel));
}
