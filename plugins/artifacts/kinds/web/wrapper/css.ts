import { tokenize, tokenTypes as Token } from 'css-tree/tokenizer';
import { ident, string, url } from 'css-tree/utils';

/** A string that is a direct argument of one of these CSS functions is a URL. */
const URL_FUNCTION_PATTERN = /^(?:url|src|image|(?:-webkit-)?image-set)\($/;

/**
 * Replaces each URL in `css` and preserves the rest. It operates on tokens, so syntax that is newer than the
 * parser is preserved. A URL that it misses, for example one in a custom property, is blocked by the
 * wrapper's CSP.
 */
export function rewriteUrls(css: string, replace: (reference: string) => string): string {
  const openFunctions: string[] = [];
  let atRule = '';
  let result = '';

  const rewriteToken = (type: number, token: string): string => {
    if (type === Token.AtKeyword) atRule = ident.decode(token).toLowerCase();
    else if (type === Token.Semicolon || type === Token.LeftCurlyBracket) atRule = '';
    else if (type === Token.Function || type === Token.LeftParenthesis)
      openFunctions.push(ident.decode(token).toLowerCase());
    else if (type === Token.RightParenthesis) openFunctions.pop();
    else if (type === Token.Comment) return '/**/';
    // A namespace URL is only an identifier, and is never fetched.
    else if (atRule === '@namespace') return token;
    else if (type === Token.Url) return `url(${quoteCssString(replace(url.decode(token)))})`;
    else if (type === Token.String) {
      const enclosingFunction = openFunctions.at(-1);
      const isUrl = enclosingFunction ? URL_FUNCTION_PATTERN.test(enclosingFunction) : atRule === '@import';
      return quoteCssString(isUrl ? replace(string.decode(token)) : string.decode(token));
    }
    return token;
  };
  tokenize(css, (type, from, to) => (result += rewriteToken(type, css.slice(from, to))));
  // DOMPurify removes a style sheet that appears to contain markup. Outside strings, `<` is a media range
  // such as `width <40em`.
  return result.replace(/<(?=[\w/!])/g, '< ');
}

function quoteCssString(value: string): string {
  const isPlain = /^[\w%+,./:;=-]*$/.test(value);
  return isPlain ? `"${value}"` : string.encode(value).replaceAll('<', '\\3c ');
}
