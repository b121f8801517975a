/**
 * Approve buttons stay disabled this long, so that a click meant for the previous request cannot approve the
 * next.
 */
export const APPROVE_DELAY_MS = 500;
/** Duration of the allowance that the card's button grants. */
export const CARD_ALLOWANCE_MS = 15 * 60_000;
export const MAX_ALLOWANCE_MS = 24 * 60 * 60_000;
/** Per principal, so that one agent cannot flood the operator or starve another agent. */
export const MAX_PENDING_REQUESTS = 16;
/** Batching window: calls that a client sends together arrive within it, and can share a card. */
export const GROUP_WINDOW_MS = 150;
