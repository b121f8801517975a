import { saveStyleAttribute } from './inline-style.ts';

// Setting attributes again here would trigger a fetch, a reset or a script, so their order is not restored.
const SIDE_EFFECT_ELEMENTS = 'img,iframe,canvas,video,audio,source,track,details,dialog,slot,svg *,:focus';
const SIDE_EFFECT_ATTRIBUTE = /^(?:on|popover$|nonce$)/;

/**
 * A restored attribute is appended last. This restores the `original` order, so that the serialized markup is
 * identical.
 */
export function restoreAttributeOrder(element: Element, original: readonly string[]): void {
  const current = element.getAttributeNames();
  const expectedOrder = [
    ...original.filter((name) => current.includes(name)),
    ...current.filter((name) => !original.includes(name)),
  ];
  const firstMismatchIndex = expectedOrder.findIndex((name, index) => name !== current[index]);
  if (firstMismatchIndex === -1 || element.localName.includes('-') || element.matches(SIDE_EFFECT_ELEMENTS))
    return;
  const namesToMove = expectedOrder.slice(firstMismatchIndex);
  if (namesToMove.some((name) => SIDE_EFFECT_ATTRIBUTE.test(name))) return;
  for (const name of namesToMove) {
    const attribute = element.getAttributeNode(name);
    if (!attribute) continue;
    const restoreStyle = name === 'style' ? saveStyleAttribute(element) : undefined;
    element.removeAttributeNode(attribute);
    if (restoreStyle) restoreStyle();
    else element.setAttributeNode(attribute);
  }
}
