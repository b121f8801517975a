// For the extension. These are not in the engine's index, which would put them in the embed's core chunk.
export { describeField, isCustomSelect, isInteractableField } from '../dom/fields.ts';
export { describeElement } from './describe-element.ts';
export { getInspector, NO_MATCHES_TEXT } from './inspector.ts';
