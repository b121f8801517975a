import { truncate } from '../../../lib/text/text.ts';
import { OsError, type Call } from '../../../microkernel/index.ts';
import type { SharedTab, TabDriver } from './tab-driver.ts';

/** Caches the browser tabs that the operator has shared. */
export class TabRegistry {
  /** Undefined while the extension cannot be reached. */
  cachedTabs: readonly SharedTab[] | undefined;
  #driver: TabDriver | undefined;
  readonly #onChange: () => void;
  #lastRequestId = 0;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  get driver(): TabDriver {
    if (this.#driver) return this.#driver;
    throw new OsError('unavailable', 'Browser tabs need the browser-bridge plugin and its extension.');
  }

  set driver(driver: TabDriver | undefined) {
    this.#driver = driver;
  }

  async refresh(): Promise<readonly SharedTab[] | undefined> {
    if (!this.#driver) return undefined;
    const requestId = ++this.#lastRequestId;
    const tabs = await this.#driver.listTabs();
    if (requestId === this.#lastRequestId && JSON.stringify(tabs) !== JSON.stringify(this.cachedTabs)) {
      this.cachedTabs = tabs;
      this.#onChange();
    }
    return tabs;
  }

  find(surfaceId: string): SharedTab | undefined {
    return this.cachedTabs?.find((tab) => tab.surfaceId === surfaceId);
  }
}

/** A page controls its own title, so the host name is always appended. */
export function formatTabName({ title, origin }: Pick<SharedTab, 'title' | 'origin'>): string {
  return `“${truncate(title, 60)}” (${new URL(origin).host})`;
}

/** Marks the result of `call` as untrusted, because it contains text from the tab's page. */
export function taintTabReader(call: Call, tab: Pick<SharedTab, 'title' | 'origin'>): void {
  call.markUntrusted(`the tab ${formatTabName(tab)}`);
}
