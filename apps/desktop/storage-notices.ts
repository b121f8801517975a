import * as z from 'zod';
import { createPersistedSignal } from '../../lib/ui/persisted-signal.ts';
import { getErrorMessage, type PluginContext } from '../../microkernel/index.ts';
import { Notifications } from '../../plugins/notifications/contract.ts';
import { StorageUsage } from '../../plugins/storage/contract.ts';

/** Requests persistent storage at the first write of each visit, and tells the operator when their work is at risk. */
export function watchStorage(context: PluginContext): void {
  const [usage, notifications] = [context.resolve(StorageUsage), context.resolve(Notifications)];
  const wasDenialNotified = createPersistedSignal('persistence-refused', z.boolean(), false);
  const requestPersistence = async (): Promise<void> => {
    if ((await navigator.storage.persist()) || wasDenialNotified.value) return;
    wasDenialNotified.value = true;
    notifications.post({
      title: 'The browser may delete your work',
      body: 'It declined to keep this data when the disk runs low. Keep a backup, which you can download in Files.',
    });
  };
  const unsubscribe = usage.subscribeToUserFiles(() => {
    unsubscribe();
    requestPersistence().catch(context.environment.report);
  });
  context.onStop(unsubscribe);
  context.onStop(
    usage.subscribeToWaitingDrafts((appTitle) =>
      notifications.post({
        title: `${appTitle} has a second draft`,
        body: 'Another tab left it. To see it, save or discard the one that is shown, and reload.',
      }),
    ),
  );
  context.onStop(
    usage.subscribeToDraftErrors((error) =>
      notifications.post({
        title: 'Unsaved work is only in this tab',
        body: `Save or copy it before you close the tab. ${getErrorMessage(error)}`,
      }),
    ),
  );
}
