// Raw script and CSS injection for developer mode. It bypasses every check except the grant.
import { truncate } from '../../lib/text/text.ts';
import { OsError } from '../../microkernel/index.ts';
import { getRawAction, type CodeInjector } from '../../plugins/browser-bridge/actions/index.ts';
import type { TabAction, TabMetadata } from '../../plugins/browser-bridge/contract.ts';
import type { TabPageIdentity } from '../../plugins/live-patch/contract.ts';
import { MAX_EXTRACTED_CHARACTERS } from '../limits.ts';
import { callPage } from './page-calls.ts';
import { extensionSettings } from './pairing.ts';

type RawAction = Extract<TabAction, { code: string }>;

export async function requireDeveloperMode(kind: RawAction['kind']): Promise<void> {
  if (!(await extensionSettings.read()).developer)
    throw new OsError(
      'denied',
      'Raw script and CSS are off. They are a developer setting in the extension’s popup.',
    );
  if (getRawAction(kind).requiresUserScripts && !(chrome as Partial<typeof chrome>).userScripts)
    throw new OsError(
      'unavailable',
      'The operator must also turn on “Allow User Scripts”, on the extension’s details page.',
    );
}

export async function runRawAction(
  tab: TabMetadata,
  { kind, code }: RawAction,
  page: TabPageIdentity,
): Promise<{ result: string }> {
  await requireDeveloperMode(kind);
  await callPage(tab, ['identify'], page);
  const target = { tabId: tab.tabId, documentIds: [page.documentId] };
  const injector: CodeInjector = {
    insertCss: (css) => chrome.scripting.insertCSS({ target, css }),
    runScript: async (source) => {
      // The USER_SCRIPT world is isolated from both the page's variables and the extension's runtime.
      const [injection] = await chrome.userScripts.execute({
        target,
        js: [{ code: source }],
        world: 'USER_SCRIPT',
      });
      return injection?.error ?? JSON.stringify(injection?.result ?? null);
    },
  };
  return { result: truncate(await getRawAction(kind).execute(code, injector), MAX_EXTRACTED_CHARACTERS) };
}
