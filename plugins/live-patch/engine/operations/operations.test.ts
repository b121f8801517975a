import { describe, expect, test } from 'vitest';
import {
  addClass,
  addCss,
  addPageCss,
  appendMarkup,
  getColour,
  matchFailure,
  bootWithSurface,
  RED,
  setStyle,
  setText,
} from '../../../../tests/support/browser-os.ts';

const PAGE = `
  <h1 data-live-region="title" title="Tip" class="big  loud" style="margin:0">Sales <b>report</b></h1>
  <div data-live-region="body"><p class="note">One</p><p>Two <a href="#two">link</a></p></div>
  <table><tbody><tr><td>Cell</td></tr></tbody></table><span id="empty" class="box"></span>`;

const listNodes = (node) => [node, ...[...node.childNodes].flatMap(listNodes)];

describe('each operation applies, replays after a restart, and rolls back to the same markup and nodes', () => {
  test.each([
    [setText('h1', '<i>Plain</i>'), ($) => $('h1').innerText, '<i>Plain</i>'],
    [setText('#empty', 'Filled'), ($) => $('#empty').innerText, 'Filled'],
    [
      { op: 'set-attribute', region: 'title', name: 'aria-label', value: 'Sales' },
      ($) => $('h1').ariaLabel,
      'Sales',
    ],
    [{ op: 'remove-attribute', region: 'title', name: 'title' }, ($) => $('h1').hasAttribute('title'), false],
    [addClass('p', 'marked'), ($) => $('p:last-child').classList.contains('marked'), true],
    [
      { op: 'remove-class', selector: 'h1', className: 'loud' },
      ($) => $('h1').matches('.big:not(.loud)'),
      true,
    ],
    [setStyle('h1', 'margin', '1em 2px'), ($) => getComputedStyle($('h1')).marginLeft, '2px'],
    [appendMarkup('.note', ' and <em>more</em>'), ($) => $('.note').innerText, 'One and more'],
    [appendMarkup('tbody', '<tr><td>Added</td></tr>'), ($) => $('table').rows[1]?.innerText, 'Added'],
    [
      { op: 'replace-content', region: 'body', markup: '<ul><li>Only</li></ul>' },
      ($) => $('div').innerText,
      'Only',
    ],
    [{ op: 'remove-node', region: 'body', selector: 'p:last-child' }, ($) => $('a').checkVisibility(), false],
    [
      addCss('p.note { color: red } p { color: blue }', { region: 'body' }),
      ($) => getColour($('.note')),
      RED,
    ],
    [addCss(':scope { color: red }', { region: 'title' }), ($) => getColour($('b')), RED],
  ])('%j', async (operation, readState, expected) => {
    const first = await bootWithSurface(PAGE);
    expect(readState(first.$)).not.toEqual(expected);
    const patchId = await first.keep(operation);
    expect(readState(first.$)).toEqual(expected);

    const root = document.createElement('div');
    root.innerHTML = PAGE;
    const [markup, nodes] = [root.innerHTML, listNodes(root)];
    first.root.replaceWith(root);
    const { $, undo } = await first.restart(root);
    expect(readState($)).toEqual(expected);
    expect(nodes.every((node) => root.contains(node))).toBe(true);
    await undo(patchId);
    expect(root.innerHTML).toBe(markup);
    expect(listNodes(root).every((node, index) => node === nodes[index])).toBe(true);
    expect(document.adoptedStyleSheets).toEqual([]);
    root.remove();
  });
});

test('replaced content is also removed from the focus order and the outline', async () => {
  const { keep, $, inspect } = await bootWithSurface(PAGE);
  await keep({ op: 'replace-content', region: 'body', markup: 'Gone' });
  $('a').focus();
  expect(document.activeElement).not.toBe($('a'));
  expect((await inspect()).outline).not.toMatch(/One|link/);
  expect((await inspect({ find: 'Two' })).outline).toMatch(/nothing/);
});

describe('verification requires a visible effect', () => {
  test('a patch overrides a host’s important rules and inline styles, after its transitions', async () => {
    addPageCss('#a#a.b { color: blue !important; transition: all 60s }');
    const { keep, $ } = await bootWithSurface('<p id="a" class="b" style="font-size: 9px">Text</p>');
    await keep(setStyle('p', 'color', 'red'), addCss('p { font-size: 2rem }'));
    expect([getColour($('p')), getComputedStyle($('p')).fontSize]).toEqual([RED, '32px']);
  });

  test('a later patch overrides an earlier one with higher specificity', async () => {
    const { keep, undo, $ } = await bootWithSurface(PAGE);
    await keep(addCss('div p.note:first-child { color: red }', {}));
    const laterPatchId = await keep(addCss('p { color: blue }'));
    expect(getColour($('.note'))).toBe('rgb(0, 0, 255)');
    await undo(laterPatchId);
    expect(getColour($('.note'))).toBe(RED);
  });

  test('a value that is already in effect is not a failure', async () => {
    const { preview } = await bootWithSurface(PAGE);
    expect(
      (await preview(addCss('h1 { font-weight: bold; margin: 0; color: red } a:hover { color: red }'))).ok,
    ).toBe(true);
  });

  test.each([
    ['an inline important style', setStyle('#pinned', 'color', 'red'), /"color" has no effect/],
    [
      'a layered important rule that pins the initial value',
      addCss('#layered { margin: 1em }'),
      /"margin" has no effect/,
    ],
    ['one with a transition', setStyle('#layered', 'margin-left', '2em'), /"margin-left" has no effect/],
    ['an undefined variable', setStyle('h1', 'color', 'var(--nothing)'), /--nothing is not defined/],
    [
      'a rule that matches nothing',
      addCss('h1 { color: red } .absent { color: red }'),
      /".absent" matches nothing/,
    ],
    ['a node that stays in view', { op: 'remove-node', selector: '#pinned' }, /keeps the target in view/],
    ['a target that is not rendered', setText('#folded', 'New'), /not on screen/],
    ['markup in an element that shows no children', appendMarkup('img', '<b>x</b>'), /not on screen/],
  ])(
    '%s fails the patch, names the operation and leaves the DOM as it was',
    async (_, operation, message) => {
      addPageCss('@layer utilities { #layered { margin: 0 !important; transition: all 60s } }');
      const extra =
        '<p id="pinned" style="color:blue!important;display:block!important">P</p><p id="layered">L</p><p id="folded" hidden>F</p><img>';
      const { preview, root } = await bootWithSurface(PAGE + extra);
      const before = root.outerHTML;
      const result = await preview(setText('.note', 'Changed'), operation);
      expect(result).toEqual(matchFailure('failed', message));
      expect(result.error.message).toMatch(/^Operation 2 /);
      expect([root.outerHTML, document.adoptedStyleSheets]).toEqual([before, []]);
    },
  );
});

test('style rules stay inside their surface and their region', async () => {
  const outside = await bootWithSurface('<p>Outside</p>');
  const { keep, $ } = await bootWithSurface(`${PAGE}<p id="after">After</p>`);
  await keep(addCss('p { color: red }', { region: 'body' }));
  expect([$('.note'), $('#after'), outside.$('p')].map((element) => getColour(element) === RED)).toEqual([
    true,
    false,
    false,
  ]);
});

test('a rule can style the markup that its own patch adds', async () => {
  const { keep, $ } = await bootWithSurface(PAGE);
  await keep(addCss('.added { color: red }'), appendMarkup('.note', '<span class="added">New</span>'));
  expect(getColour($('.added'))).toBe(RED);
});

describe('open shadow roots', () => {
  const SHADOW =
    '<section><template shadowrootmode="open"><h2>Inner</h2><div><input value="TYPED"></div><slot></slot></template><p>Slotted</p></section>';

  test('can be inspected and patched, by ref, selector and rule, across a restart', async () => {
    const first = await bootWithSurface(SHADOW);
    const { outline } = await first.inspect();
    expect(outline).toMatch(/h2: Inner\n.*protected text field.*\n.*Slotted/);
    expect(outline).not.toContain('TYPED');
    await first.keep(
      { op: 'set-text', ref: await first.findRef('Inner'), text: 'Patched' },
      addCss('h2 { color: red }'),
    );
    expect(first.world.approvalRequests.at(-1).payload.operations[0].selector).toBe(
      ':scope > section >>> > h2',
    );
    await first.keep(setStyle(':scope > section >>> > h2', 'font-size', '50px'));
    const heading = (await first.restart()).$('section').shadowRoot.querySelector('h2');
    expect([heading.innerText, getColour(heading), getComputedStyle(heading).fontSize]).toEqual([
      'Patched',
      RED,
      '50px',
    ]);
  });

  test.each(['input', 'section', 'section >>> div'])('still protect a field from %s', async (selector) => {
    expect(await (await bootWithSurface(SHADOW)).stage(setStyle(selector, 'color', 'red'))).toEqual(
      matchFailure('protected', /text field/),
    );
  });

  test('are waited for when their element is defined later', async () => {
    const renderPage = (tag) => `<${tag}></${tag}>`;
    const defineElement = (tag) =>
      customElements.define(
        tag,
        class extends HTMLElement {
          connectedCallback() {
            this.attachShadow({ mode: 'open' }).innerHTML = '<h2 id="late">Late</h2>';
          }
        },
      );
    defineElement('early-card');
    const first = await bootWithSurface(renderPage('early-card'));
    await first.keep(setText('#late', 'Patched'));
    const { $ } = await first.restart(renderPage('late-card'));
    defineElement('late-card');
    await expect.poll(() => $('late-card').shadowRoot.textContent).toBe('Patched');
  });
});

test('a patch’s operations cascade among themselves as CSS would', async () => {
  const { keep, $ } = await bootWithSurface(PAGE);
  await keep(
    addCss('.note { color: red }'),
    addCss('p { color: blue; margin: 0 } p { margin-top: 4px }'),
    setStyle('h1', 'padding', '1px'),
    setStyle('h1', 'padding-left', '2em'),
  );
  expect([getColour($('.note')), getComputedStyle($('.note')).margin]).toEqual([RED, '4px 0px 0px']);
});

test('a preview warns the agent and the operator of unreadable or unchanged text', async () => {
  const { stage, agent, world } = await bootWithSurface(
    '<nav id="top"><a href="#a" style="color: #222; font-size: 12px">Home</a></nav>',
  );
  const staged = await stage(addCss('#top { background-color: #111; font-size: 30px }'));
  const { warnings } = (await agent.call('live.preview', staged.value)).value;
  expect(warnings).toEqual([
    expect.stringMatching(/No text changed its font-size/),
    expect.stringMatching(/colour of its background/),
  ]);
  await agent.endRun();
  expect(world.approvalRequests.at(-1).changes[1].label).toBe(warnings[1]);
});

test.each([
  ['background: #ffc', 1],
  ['background: #ffc; color: #333', 0],
  ['background: light-dark(#ffc, #330)', 0],
])('on a page with two themes, "%s" gives %i warnings', async (declarations, count) => {
  const { stage, agent } = await bootWithSurface('<p style="color-scheme: light dark">Text</p>');
  const staged = await stage(addCss(`p { ${declarations} }`));
  const { warnings = [] } = (await agent.call('live.preview', staged.value)).value;
  expect(warnings).toEqual(Array(count).fill(expect.stringMatching(/dark theme/)));
});

test('appending a row to a table fails with a hint to target tbody, and dropped markup is shown to the operator', async () => {
  const { stage, preview, world } = await bootWithSurface(PAGE);
  expect(await stage(appendMarkup('table', '<tr><td>Row</td></tr>'))).toEqual(
    matchFailure('invalid-input', /"selector": "tbody"/),
  );
  await preview(appendMarkup('.note', '<a href="/x">Link</a>'));
  expect(world.approvalRequests.at(-1).changes.at(-1).label).toBe('Left out of the markup: <a>');
});

test('":scope" has higher specificity than a type selector, as in CSS', async () => {
  const { keep, $ } = await bootWithSurface('<p><button id="one">One</button><button>Two</button></p>');
  await keep(addCss(':scope { color: red }', { selector: '#one' }), addCss('button { color: blue }'));
  expect(getColour($('#one'))).toBe(RED);
});

test('a style on markup that the same patch adds raises no warning about the surrounding text', async () => {
  const { stage, agent } = await bootWithSurface('<p>Summary</p>');
  const { patchId, patchHash } = (
    await stage(appendMarkup('p', '<b class="notice">Friday</b>'), addCss('.notice { color: red }'))
  ).value;
  expect((await agent.call('live.preview', { patchId, patchHash })).value).toEqual({
    activationHash: expect.any(String),
  });
});

test('a form with a field named “children” is patched like any other', async () => {
  const { keep, inspect, $ } = await bootWithSurface(
    '<form><p class="a">Adults</p><p class="a">Rooms</p><input name="children"></form>',
  );
  const ref = Number(/(\d+): Rooms/.exec((await inspect()).outline)[1]);
  await keep({ op: 'set-text', ref, text: 'Beds' });
  expect($('p + p').innerText).toBe('Beds');
});
