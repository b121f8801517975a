/** Highlights each code block that names its language, unless it is longer than `maxCharacters`. */
export async function highlightFences(root: Element, maxCharacters: number): Promise<void> {
  for (const code of root.querySelectorAll('pre > code[class]')) {
    const text = code.textContent;
    if (text.length > maxCharacters) continue;
    // Text without code never loads the highlighter.
    const highlighting = await import('../highlight/highlight.ts');
    const grammar = await highlighting.loadGrammarByName(code.className.replace('language-', ''));
    if (!grammar) continue;
    const lines = highlighting.highlightLines(text, await highlighting.parseSyntax(grammar, text));
    code.replaceChildren();
    for (const line of lines) code.append(line);
  }
}
