export function getInlineStyle(element: Element): CSSStyleDeclaration | undefined {
  return (element as Partial<ElementCSSInlineStyle>).style;
}

/** Returns a function that restores the `style` attribute to its current value, byte for byte. */
export function saveStyleAttribute(element: Element): () => void {
  const style = getInlineStyle(element);
  const attributeValue = element.getAttribute('style');
  const cssText = style?.cssText ?? '';
  return () => {
    // Through the CSSOM first: a strict CSP allows that, and blocks setting the attribute.
    if (style) style.cssText = cssText;
    if (element.getAttribute('style') === attributeValue) return;
    if (attributeValue === null) element.removeAttribute('style');
    else element.setAttribute('style', attributeValue);
  };
}
