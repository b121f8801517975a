import { Bell, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Button, EmptyState, IconButton } from '../../lib/ui/components.tsx';
import { formatTimestamp } from '../../lib/ui/format.ts';
import { useSubscription } from '../../lib/ui/hooks.ts';
import type { NotificationInbox, PostedNotification } from '../../plugins/notifications/contract.ts';
import type { WindowManager } from '../../plugins/webgpu-compositor/contract.ts';
import { AppIcon } from './app-icon.tsx';
import { isApprovalPending, closePanel, getPanelId } from './panel.tsx';
import { switchToApp } from './window-focus.ts';

const TOAST_DURATION_MS = 6000;
const MAX_TOASTS = 3;

interface Props {
  readonly inbox: NotificationInbox;
  readonly windows: WindowManager;
}

const useUnreadNotifications = (inbox: NotificationInbox): PostedNotification[] =>
  useSubscription(inbox.subscribe, inbox.list).filter(({ read }) => !read);

export function NotificationBell({ inbox }: Pick<Props, 'inbox'>): JSX.Element {
  const unreadCount = useUnreadNotifications(inbox).length;
  return (
    <button
      type="button"
      class="button quiet icon-only bell"
      aria-label={unreadCount > 0 ? `Notifications, ${unreadCount} unread` : 'Notifications'}
      title="Notifications"
      data-unread={unreadCount > 0}
      disabled={isApprovalPending.value}
      popovertarget={getPanelId('notifications')}
    >
      <Bell size={16} />
    </button>
  );
}

export function NotificationList({ inbox, windows }: Props): JSX.Element {
  const notifications = useSubscription(inbox.subscribe, inbox.list);
  useEffect(inbox.markRead, [notifications[0]?.id]);
  if (notifications.length === 0)
    return (
      <EmptyState icon={Bell} title="No notifications">
        <p>Apps tell you here when something needs a look.</p>
      </EmptyState>
    );
  return (
    <>
      <div class="panel-header">
        <h2 class="spacer">Notifications</h2>
        <Button variant="quiet" onClick={() => inbox.dismiss()}>
          Clear all
        </Button>
      </div>
      <div class="panel-list">
        {notifications.map((notification) => (
          <Notification key={notification.id} notification={notification} inbox={inbox} windows={windows} />
        ))}
      </div>
    </>
  );
}

/**
 * Toasts are deferred while an approval card is visible. An expired toast remains in the notification list.
 */
export function Toasts({ inbox, windows }: Props): JSX.Element {
  const [lastExpiredId, setLastExpiredId] = useState(0);
  const unread = useUnreadNotifications(inbox);
  const toasts = isApprovalPending.value
    ? []
    : unread.filter(({ id }) => id > lastExpiredId).slice(0, MAX_TOASTS);
  const newestId = toasts[0]?.id;
  useEffect(() => {
    if (newestId === undefined) return undefined;
    const timer = setTimeout(() => setLastExpiredId(newestId), TOAST_DURATION_MS);
    return () => clearTimeout(timer);
  }, [newestId]);
  return (
    <div class="toasts" aria-live="polite">
      {toasts.map((notification) => (
        <Notification key={notification.id} notification={notification} inbox={inbox} windows={windows} />
      ))}
    </div>
  );
}

function Notification({
  notification,
  inbox,
  windows,
}: Props & { notification: PostedNotification }): JSX.Element {
  const { id, sender, title, body, at } = notification;
  const app = windows.listApps().find(({ appId }) => appId === sender.id);
  const openSender = (): void => {
    closePanel();
    inbox.dismiss(id);
    if (app) switchToApp(windows, app.appId);
  };
  return (
    <div class="notification">
      <button type="button" class="side-link" onClick={openSender}>
        {app && <AppIcon app={app} size="small" />}
        <span class="notification-words">
          <small class="muted">
            {sender.title} · {formatTimestamp(at)}
          </small>
          <strong>{title}</strong>
          <span class="muted">{body}</span>
        </span>
      </button>
      <IconButton icon={X} label="Clear this notification" onClick={() => inbox.dismiss(id)} />
    </div>
  );
}
