export type { PreviewResult } from './overlay/activation.ts';
export type { CompiledPatch } from './compile/compile.ts';
export type { Editor } from './editor.ts';
export type { BoundPatch, PatchHealthState } from './overlay/mounted-patch.ts';
export { PatchError } from './patch-error.ts';
export { LiveSurface } from './surface.ts';

// For the extension, which also reads and acts on pages.
export { createLabelOnlyChange, EFFECT_NOT_MEASURED } from './overlay/changes.ts';
export { MaskDetector } from './dom/masking.ts';
export { HIDING_CLASS_PATTERN } from './compile/fingerprint.ts';
export { getTraits } from './operations/operations.ts';
export { PREVIEW_LIFETIME_MS } from './limits.ts';
export type { Outline, OutlineQuery } from './inspect/inspector.ts';
export { isField, ProtectionIndex } from './dom/protection.ts';
export { getVisibleText } from './dom/visible-text.ts';
export { isCodeOrMetadata, isRendered, getAncestors, getRenderedParent } from './dom/trees.ts';
