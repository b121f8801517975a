import { truncate } from '../../../../lib/text/text.ts';
import { REGION_ATTRIBUTE } from '../dom/markers.ts';
import { getAccessibleName } from '../dom/accessible-name.ts';
import { MASKED_TEXT, MaskDetector } from '../dom/masking.ts';
import type { ProtectionIndex } from '../dom/protection.ts';
import { getRole } from '../dom/roles.ts';
import { getVisibleText } from '../dom/visible-text.ts';

export function describeElement(target: Element, protectionIndex: ProtectionIndex): string {
  if (target === protectionIndex.root) return 'the whole surface';
  const region = target.getAttribute(REGION_ATTRIBUTE);
  if (region) return `the “${truncate(region, 60)}” region`;
  const role =
    getRole(target)?.replace(/^h\d$/, 'heading') ?? (target.childElementCount > 0 ? 'block' : undefined);
  const masks = new MaskDetector();
  const text = truncate(
    getVisibleText(target) || (masks.isMasked(target) ? MASKED_TEXT : getAccessibleName(target, masks)),
    40,
  );
  if (!text) return `an unlabelled ${role ?? 'element'}`;
  return role ? `the ${role} “${text}”` : `“${text}”`;
}
