import { describe, expect, test } from 'vitest';
import { sanitizeCss } from './css.ts';
import { sanitizeDeclarationText } from './declarations.ts';
import { sanitizeMarkup } from './markup.ts';
import { parseSelectorSegments } from './selectors.ts';

describe('markup', () => {
  test.each([
    '<script>alert(1)</script>',
    '<style>p{color:red}</style>',
    '<iframe src="/x"></iframe>',
    '<object data="/x">fallback</object><embed src="/x">',
    '<link rel="stylesheet" href="/x"><meta http-equiv="refresh" content="0"><base href="/x">',
    '<img src="/x" onerror="alert(1)">',
    '<svg onload="alert(1)"><text>t</text></svg><math><mi>x</mi></math>',
    '<audio src="/x"></audio><video src="/x"></video><canvas>c</canvas>',
    '<template><p>t</p></template>',
    '<input><input type="password"><input type="image" src="/x"><input type="file"><textarea>t</textarea>',
    '<!-- comment -->',
  ])('drops %s', (unsafe) => {
    expect(sanitizeMarkup(`<p>Kept</p>${unsafe}`).text).toBe('<p>Kept</p>');
    expect(() => sanitizeMarkup(unsafe)).toThrow('nothing is left');
  });

  test('drops handlers, URLs, ids, styles and Live Patch markers, and reports them', () => {
    const { text, dropped } = sanitizeMarkup(
      `<form action="/x" name="cookie"><a href="javascript:alert(1)">Go</a><button onclick="a()" formaction="/x" form="pay" id="i" style="position:fixed" ` +
        `popovertarget="m" commandfor="m" data-approval="approve" data-live-region="r" data-live-patch-lock contenteditable aria-owns="x" role="textbox">B</button></form>`,
    );
    expect(text).toBe('<form>Go<button>B</button></form>');
    expect(dropped).toEqual(expect.arrayContaining(['<a>', 'style=', 'id=', 'onclick=']));
  });

  test('preserves structure and bounded controls, and is idempotent', () => {
    const markup =
      '<details open=""><summary>S</summary><table><tbody><tr><th scope="row" colspan="2">H</th></tr></tbody></table></details>' +
      '<label class="a b"><input type="range" min="0" max="5" data-live-field="size"></label>' +
      '<select data-live-event="a.b:c"><option value="x: 1" selected="">X</option></select><button data-live-payload="{&quot;a&quot;:1}">B</button>';
    expect(sanitizeMarkup(markup)).toMatchObject({ text: markup, dropped: [] });
    expect(sanitizeMarkup(sanitizeMarkup('a <b>b</b> <i>c</i>').text).text).toBe(
      '<span>a </span><b>b</b><span> </span><i>c</i>',
    );
  });

  test.each([
    ['<button data-live-event="1 2">B</button>', /data-live-event must be/],
    ['<button data-live-payload="{a}">B</button>', /must be JSON/],
    [`<button data-live-payload='"${'x'.repeat(1100)}"'>B</button>`, /at most 1024/],
    ['<b></b>'.repeat(401), /at most 400 elements/],
    ['<div>'.repeat(25), /24 levels/],
    ['漢'.repeat(12_000), /32 KiB/],
  ])('rejects case %#', (markup, message) => {
    expect(() => sanitizeMarkup(markup)).toThrow(message);
  });
});

describe('selectors', () => {
  test.each([
    ['html p', /outside the surface/],
    ['p, BODY', /outside the surface/],
    [':root', /outside the surface/],
    [':host(.a)', /outside the surface/],
    [':not(body)', /outside the surface/],
    ['\\62 ody', /escape/],
    ['*', /matches everything/],
    ['+ div', /leaves the surface/],
    [':scope ~ div', /leaves the surface/],
    [':is(.outside p)', /combinator inside/],
    ['div :scope', /":scope"/],
    ['[data-live-patch-surface]', /belongs to Live Patch/],
    ['form:has(input)', /:has\(\)/],
    ['input[value^="a"]', /field's value/],
    ['input:checked + p', /":checked"/],
    ['[data-pin="1"] + p', /sibling/],
    ['#patient + p', /sibling/],
    ['p:nth-child(1 of [data-a])', /":nth-child"/],
    ['a[href*="token"]', /whole value/],
    ['p::before', /pseudo-element/],
    ['& p', /nesting/],
    ['p:hover', /cannot depend on :hover/],
    ['p >', /not a? ?valid/],
    ['p) , (q', /not valid/],
    ['.a\\', /escape|not valid/],
    [' ', /missing|not valid/],
  ])('rejects %s', (selector, message) => {
    expect(() => parseSelectorSegments(selector)).toThrow(message);
  });

  test.each([
    '> ul li:nth-child(2n+1) + li',
    ':scope.wide > *',
    '.card + .card',
    '.md\\:flex:not(.a, #b)',
    'a[href="#x"], [class*="col-"]',
    '.标题',
  ])('accepts %s', (selector) => {
    expect(parseSelectorSegments(selector).length).toBeGreaterThan(0);
  });
});

describe('CSS', () => {
  test.each([
    ['@import "x.css";', /not @import/],
    ['@media print { p { color: red } }', /not @media/],
    ['@font-face { font-family: a; src: url(x) }', /not @font-face/],
    ['<style>p { color: red }</style>', /holds markup/],
    ['p { color: red } } body { color: red }', /not valid|outside/],
    ['p { color: red; & b { color: red } }', /nested/],
    ['p { background: url(/x) }', /URL/],
    ['p { background: u\\72l(/x) }', /escape|URL/],
    ['p { background: image-set("/x" 1x) }', /image-set/],
    ['p { background: var(--picture) }', /through var/],
    ['p { color: var(--a, url(/x)) }', /URL/],
    ['p { width: expression(alert(1)) }', /expression/],
    ['p { width: attr(data-w px) }', /attr/],
    ['p { behavior: a }', /"behavior" is not allowed/],
    ['p { position: fixed }', /"position" is not allowed/],
    ['p { content: "x" }', /"content" is not allowed/],
    ['p { --x: 1 }', /"--x" is not allowed/],
    ['p { color: red !important }', /leave out "!important"/],
    ['p { color: 12px }', /not a valid value/],
    ['p { box-shadow: 0 0 0 999px white }', /too far/],
    ['p { outline: 100vmax solid }', /too far/],
    ['p { text-decoration: underline white 300px }', /too far/],
    ['p { text-underline-offset: -2000% }', /too far/],
    ['p:hover { margin-top: -99px }', /not "margin-top"/],
    ['p {}', /no declaration/],
    ['p { color: red }'.repeat(101), /at most 100/],
  ])('rejects %s', (css, message) => {
    expect(() => sanitizeCss(css)).toThrow(message);
  });

  test('is reserialized from the parsed rules, idempotently', () => {
    const { text } = sanitizeCss(
      '/* a */ H1 , a:hover{COLOR:#F00;box-shadow:0 1px 4px rgb(0 0 0/20%)}\np{width:calc(100% - 2px);font-family:"Fira Sans",serif;color:var(--a, red)}',
    );
    expect(text).not.toContain('/*');
    expect(sanitizeCss(text).text).toBe(text);
  });

  test('a value cannot inject a second declaration or rule', () => {
    expect(sanitizeDeclarationText('color', 'red;')).toEqual(['color', 'red']);
    for (const value of ['red; position: fixed', 'red } body { color: red', 'red !important'])
      expect(() => sanitizeDeclarationText('color', value)).toThrow(/./);
  });
});
