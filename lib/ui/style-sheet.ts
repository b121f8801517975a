/** A constructed stylesheet, which a strict CSP allows although it blocks a `style` element. */
function createStyleSheet(css: string): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  return sheet;
}

const sheetCache = new Map<string, CSSStyleSheet>();

/** Cached by `css`, so it is parsed once however many shadow roots adopt it. */
export function getSharedSheet(css: string): CSSStyleSheet {
  const sheet = sheetCache.get(css) ?? createStyleSheet(css);
  sheetCache.set(css, sheet);
  return sheet;
}

/** Styles the whole page until the returned function is called. */
export function adoptPageStyles(css: string): () => void {
  const sheet = createStyleSheet(css);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  return () => {
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((other) => other !== sheet);
  };
}
