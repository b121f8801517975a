import { defineManifest, defineToken } from '../../microkernel/index.ts';

/** Rendered as plain text, and visible to anyone who can see the screen. */
export interface NotificationMessage {
  readonly title: string;
  readonly body: string;
}

export interface PostedNotification extends NotificationMessage {
  readonly id: number;
  readonly at: number;
  readonly sender: { readonly id: string; readonly title: string };
  readonly read: boolean;
}

/** Posts a notification to the operator, with the id and title of the consumer's manifest as its sender. */
export const Notifications = defineToken<{ post(message: NotificationMessage): void }>('notifications.post');

export interface NotificationInbox {
  /** Newest first. */
  readonly list: () => readonly PostedNotification[];
  readonly markRead: () => void;
  /** Dismisses all notifications if `id` is omitted. */
  readonly dismiss: (id?: number) => void;
  readonly subscribe: (listener: () => void) => () => void;
}

/** For the shell, which displays the notifications of all apps. */
export const NotificationInboxService = defineToken<NotificationInbox>('notifications.inbox');

export const manifest = defineManifest({
  id: 'notifications',
  title: 'Notifications',
  domains: ['application'],
  dataClasses: ['operator'],
  provides: { services: [Notifications, NotificationInboxService] },
});
