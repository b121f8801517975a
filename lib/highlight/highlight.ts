import { LanguageDescription, type Language } from '@codemirror/language';
import { languages } from '@codemirror/language-data';
import { highlightCode, tagHighlighter, tags } from '@lezer/highlight';
import { createTimeSlicer } from '../async/time-slicing.ts';
import { createElement } from '../ui/element.ts';

export type Grammar = Language['parser'];
export type SyntaxTree = ReturnType<Grammar['parse']>;

/** Maps syntax tags to the classes that highlight.css styles. */
export const highlighter = tagHighlighter([
  { tag: [tags.keyword, tags.heading], class: 'syntax-keyword' },
  { tag: [tags.string, tags.regexp, tags.inserted, tags.url], class: 'syntax-string' },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.escape, tags.color], class: 'syntax-constant' },
  { tag: [tags.comment, tags.meta], class: 'syntax-comment' },
  { tag: [tags.typeName, tags.className, tags.namespace], class: 'syntax-type' },
  { tag: [tags.propertyName, tags.function(tags.variableName), tags.macroName], class: 'syntax-name' },
  { tag: tags.deleted, class: 'syntax-deleted' },
]);

export function loadGrammarForFile(path: string): Promise<Grammar | undefined> {
  const name = path.slice(path.lastIndexOf('/') + 1);
  const matchFilename = (filename: string): LanguageDescription | null =>
    LanguageDescription.matchFilename(languages, filename);
  return loadGrammar(matchFilename(name) ?? matchFilename(name.toLowerCase()));
}

/** `name` is a code fence's info string: a language name, or a file extension such as `py`. */
export function loadGrammarByName(name: string): Promise<Grammar | undefined> {
  const language = LanguageDescription.matchLanguageName(languages, name, false);
  // `text` is also one of LaTeX's extensions.
  return language || name === 'text' ? loadGrammar(language) : loadGrammarForFile(`file.${name}`);
}

/** Resolves to undefined if the grammar cannot be fetched, so that the text is shown without highlighting. */
async function loadGrammar(language: LanguageDescription | null): Promise<Grammar | undefined> {
  return (await language?.load().catch(() => undefined))?.language.parser;
}

/** Parses incrementally and yields to the event loop, so that a long file does not block the main thread. */
export async function parseSyntax(grammar: Grammar, text: string): Promise<SyntaxTree> {
  const partialParse = grammar.startParse(text);
  const yieldIfDue = createTimeSlicer();
  for (;;) {
    const tree = partialParse.advance();
    if (tree) return tree;
    await yieldIfDue();
  }
}

/** Returns one fragment per line of `text` between `from` and `to`. Each keeps its line break. */
export function highlightLines(
  text: string,
  tree: SyntaxTree,
  from = 0,
  to = text.length,
): DocumentFragment[] {
  let line = new DocumentFragment();
  const lines = [line];
  const addText = (tokenText: string, classes: string): void =>
    line.append(classes ? createElement('span', { class: classes }, tokenText) : tokenText);
  const addBreak = (): void => {
    line.append('\n');
    lines.push((line = new DocumentFragment()));
  };
  highlightCode(text, tree, highlighter, addText, addBreak, from, to);
  return line.hasChildNodes() ? lines : lines.slice(0, -1);
}
