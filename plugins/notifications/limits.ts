/** Per app, so that one app evicts only its own notifications. */
export const MAX_NOTIFICATIONS_PER_APP = 10;
export const MAX_TITLE_LENGTH = 80;
export const MAX_BODY_LENGTH = 240;
