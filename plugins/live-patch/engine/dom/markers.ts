// Attributes that app authors set.
export const REGION_ATTRIBUTE = 'data-live-region';
export const LOCK_ATTRIBUTE = 'data-live-patch-lock';
export const CLASSIFICATION_ATTRIBUTE = 'data-classification';

// Attributes and tokens that the engine sets.
export const SURFACE_ATTRIBUTE = 'data-live-patch-surface';
/** Tokens that the engine's style sheet selects on, so that a host's inline styles are never touched. */
export const MARK_ATTRIBUTE = 'data-live-patch-mark';
export const HIDDEN_MARK = 'hidden';
export const GENERATED_ATTRIBUTE = 'data-live-patch-node';
/**
 * Added with every class edit. If it survives a host write, the host modified the class list instead of
 * replacing it.
 */
export const CLASS_SENTINEL = 'live-patched';

export const NAME_PATTERN = /^[A-Za-z][\w.:-]{0,63}$/;
