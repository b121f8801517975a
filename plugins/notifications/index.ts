import { ListenerSet } from '../../lib/async/listeners.ts';
import { definePlugin, type Plugin } from '../../microkernel/index.ts';
import { NotificationInboxService, manifest, Notifications, type PostedNotification } from './contract.ts';
import { MAX_BODY_LENGTH, MAX_NOTIFICATIONS_PER_APP, MAX_TITLE_LENGTH } from './limits.ts';

export * from './contract.ts';

export function notifications(): Plugin {
  return definePlugin(manifest, (context) => {
    const changes = new ListenerSet();
    let inbox: readonly PostedNotification[] = [];
    let lastId = 0;
    const setInbox = (next: readonly PostedNotification[]): void => {
      inbox = next;
      changes.notify();
    };
    context.provide(Notifications, (consumer) => ({
      post: ({ title, body }) => {
        const notification: PostedNotification = {
          id: ++lastId,
          at: context.environment.now(),
          sender: { id: consumer.id, title: consumer.title },
          title: title.slice(0, MAX_TITLE_LENGTH).toWellFormed(),
          body: body.slice(0, MAX_BODY_LENGTH).toWellFormed(),
          read: false,
        };
        const evicted = inbox.filter(({ sender }) => sender.id === consumer.id)[
          MAX_NOTIFICATIONS_PER_APP - 1
        ];
        setInbox([notification, ...inbox.filter((entry) => entry !== evicted)]);
      },
    }));
    context.provide(NotificationInboxService, () => ({
      list: () => inbox,
      markRead: () => setInbox(inbox.map((entry) => ({ ...entry, read: true }))),
      dismiss: (id) => setInbox(id === undefined ? [] : inbox.filter((entry) => entry.id !== id)),
      subscribe: changes.subscribe,
    }));
  });
}
