import { describe, expect, test, vi } from 'vitest';
import { unwrap } from '../../../../microkernel/index.ts';
import {
  addClass,
  addCss,
  addPageCss,
  appendMarkup,
  waitUntilBeforePaint,
  getColour,
  matchFailure,
  mountHtml,
  bootWithSurface,
  RED,
  setStyle,
  setText,
} from '../../../../tests/support/browser-os.ts';
import { Surfaces } from '../../contract.ts';

// Under CPU load any search can exceed `SLOW_SEARCH_THRESHOLD_MS`, which would delay the next one.
vi.mock('../limits.ts', async (importOriginal) => ({
  ...(await importOriginal()),
  SLOW_SEARCH_THRESHOLD_MS: Infinity,
}));

describe.each([
  '<input value="SECRET">',
  '<input type="password" value="SECRET">',
  '<textarea>SECRET</textarea>',
  '<select><option>SECRET</option></select>',
  '<div contenteditable>SECRET</div>',
  '<div role="textbox">SECRET</div>',
  '<section data-live-patch-lock><p title="SECRET">SECRET</p></section>',
  '<p data-classification="private">SECRET</p>',
  '<p data-classification="Restricted">SECRET</p>',
  '<p data-approval>SECRET</p>',
  '<p data-elicitation>SECRET</p>',
  '<p data-credential>SECRET</p>',
  '<p data-permission>SECRET</p>',
  '<iframe srcdoc="SECRET"></iframe>',
])('%s', (html) => {
  test('is never read, and neither it nor its ancestors can be changed', async () => {
    const { stage, inspect, keep, $, disk, world } = await bootWithSurface(
      `<ul><li id="holder"><b>Label</b> ${html}</li></ul>`,
    );
    $('li').lastElementChild.id = 'guarded';
    for (const query of [{}, { find: 'SECRET' }, { find: 'Label' }, { selector: '#guarded, li, p' }])
      expect((await inspect(query)).outline).not.toContain('SECRET');
    expect((await inspect({ find: 'SECRET' })).outline).toBe((await inspect({ find: 'ABSENT' })).outline);
    for (const selector of ['#guarded', '#holder', ':scope']) {
      for (const operation of [
        setText(selector, 'x'),
        addClass(selector, 'x'),
        appendMarkup(selector, 'x'),
        { op: 'remove-node', selector },
      ]) {
        expect(await stage(operation)).toEqual(
          selector === '#guarded' && /classification|credential/.test(html)
            ? matchFailure('not-found')
            : matchFailure('protected', /^Operation 1 .* protected/),
        );
      }
    }
    expect(await stage(addCss('li { color: red }'))).toEqual(matchFailure('protected', /inherit/));
    // Discard the earlier requests, which quote the agent's own search term.
    world.approvalRequests.length = 0;
    await keep(setText('b', 'Relabelled'));
    expect((await disk.dump('/')) + JSON.stringify(world.approvalRequests)).not.toContain('SECRET');
  });
});

test('typed passwords, card numbers, codes and drafts are in no result, request, receipt or journal', async () => {
  const form =
    '<h1>Account</h1><label>Password <input type="password"></label><label>Card <input autocomplete="cc-number"></label>' +
    '<label>Code <input autocomplete="one-time-code"></label><textarea></textarea><input type="hidden"><div contenteditable></div>';
  const { root, agent, inspect, keep, undo, stage, os, disk, world } = await bootWithSurface(form);
  for (const field of root.querySelectorAll('input,textarea'))
    Object.assign(field, { value: 'TYPED', defaultValue: 'TYPED' });
  root.lastElementChild.textContent = 'TYPED';
  const results = [
    await inspect(),
    await inspect({ selector: 'input, textarea, div' }),
    await stage(setText('label', 'x')),
  ];
  results.push(
    await undo(await keep(setText('h1', 'Profile'))),
    await agent.call('live.history'),
    await agent.call('live.surfaces'),
  );
  await os.stop();
  expect(results[0].outline).toContain('Password [protected password field]');
  expect(JSON.stringify([results, world.approvalRequests]) + (await disk.dump('/'))).not.toContain('TYPED');
});

test('scripts and style sheets are neither read nor targets', async () => {
  const { stage, inspect } = await bootWithSurface(
    '<p>Text</p><style>p { --SECRET: 1 } style { display: block }</style><script type="text/plain">SECRET</script>',
  );
  expect((await inspect()).outline).not.toContain('SECRET');
  for (const selector of ['style', 'script'])
    expect(await stage(setText(selector, 'p{}'))).toEqual(matchFailure('not-found'));
});

describe('live.stage cannot bypass the approval for live.inspect', () => {
  const PAGE =
    '<h1 data-live-region="title">SECRET heading</h1><p data-plan="gold">Plan</p><div data-classification="private" class="gold" id="patient"><b class="overdrawn">x</b></div><input data-pin="7" class="is-valid">';

  test('before an inspection, only regions can be targeted, and matching and non-matching selectors get the same error', async () => {
    const { stage, agent } = await bootWithSurface(PAGE, { look: false });
    const responses = [
      await stage(setText('[data-plan="gold"]', 'x')),
      await stage(setText('[data-plan="free"]', 'x')),
    ];
    expect(responses).toEqual([matchFailure('denied', /live.inspect first/), responses[0]]);
    expect(await stage({ op: 'set-text', ref: 1, text: 'x' })).toEqual(matchFailure('denied'));
    expect(await stage(addCss('p { color: red }'))).toEqual(matchFailure('denied'));
    const staged = unwrap(await stage({ op: 'set-text', region: 'title', text: 'x' }));
    expect(Object.keys(staged)).toEqual(['patchId', 'patchHash']);
    expect(unwrap(await agent.call('live.surfaces')).surfaces).toEqual([
      { surfaceId: 'app:test', title: 'app:test', regions: ['title'] },
    ]);
  });

  test('after an inspection, a selector still reveals nothing about a protected node', async () => {
    const { stage } = await bootWithSurface(PAGE);
    for (const selector of [
      '[data-pin="7"]',
      '[data-pin="8"]',
      '.overdrawn',
      '.in-credit',
      '.gold',
      '#patient',
      'input.is-valid',
    ]) {
      expect(await stage(setText(selector, 'x'))).toEqual(matchFailure('not-found', /matches nothing/));
    }
  });

  test('page hashes are salted, so the same patch never has the same hash twice', async () => {
    const { preview, undo, world } = await bootWithSurface(PAGE);
    for (let attempt = 0; attempt < 2; attempt++)
      await undo(unwrap(await preview(setText('h1', 'x'))).patchId);
    const [first, second] = world.approvalRequests.slice(-2).map(({ payload }) => payload.precondition);
    expect(first).not.toBe(second);
  });
});

test('a nested surface is outside its parent’s outline, selectors and styles', async () => {
  const { os, $, stage, inspect, keep } = await bootWithSurface(
    '<p>Outer</p><section><div id="inner"><p>Inner</p></div></section>',
  );
  await os.service(Surfaces).register('app:inner', $('#inner'));
  expect((await inspect()).outline).toMatch(/^\d+: Outer\n\[protected nested surface\]$/);
  for (const selector of ['#inner p', 'section'])
    expect(await stage(setStyle(selector, 'color', 'red'))).toEqual(
      matchFailure('protected', /nested surface/),
    );
  await keep(addCss('p { color: red }'));
  expect([getColour($('p')) === RED, getColour($('#inner p')) === RED]).toEqual([true, false]);
});

test('a surface’s root cannot be removed, and a selector cannot match the root’s ancestors', async () => {
  const root = mountHtml('<div class="outside"><div id="root"><p>Text</p></div></div>').querySelector(
    '#root',
  );
  const { stage } = await bootWithSurface(root);
  expect(await stage({ op: 'remove-node', selector: ':scope' })).toEqual(matchFailure('protected', /root/));
  expect(await stage(setText('.outside p', 'x'))).toEqual(matchFailure('not-found'));
});

describe('a preview that occludes or hides a protected control is reverted', () => {
  const PAGE =
    '<div id="frame"><input id="field"><p id="after">After</p></div><div id="clip"><p id="before">Before</p><button data-live-patch-lock>Stop</button></div>';
  test.each([
    [
      'a margin',
      [addCss('#after { margin-top: -45px; height: 40px; opacity: .99; background-color: white }')],
      /cover a protected/,
    ],
    ['a host’s overlay class', [addClass('#after', 'backdrop')], /cover/],
    [
      'markup that ignores the pointer',
      [appendMarkup('#after', '<div class="backdrop ghost"></div>')],
      /cover/,
    ],
    [
      'pushing it out of a clipped box',
      [setStyle('#before', 'height', '300px')],
      /hide a protected locked section/,
    ],
  ])('%s', async (_, operations, message) => {
    addPageCss(
      '.backdrop { position: fixed; inset: 0; background: white } .ghost { pointer-events: none } #clip { height: 90px; overflow: hidden }',
    );
    const { preview, root } = await bootWithSurface(PAGE);
    const before = root.outerHTML;
    expect(await preview(...operations)).toEqual(matchFailure('protected', message));
    expect(root.outerHTML).toBe(before);
  });

  test.each(['block', 'contents'])(
    'covering only the button of a locked section shown as %s',
    async (display) => {
      const { preview } = await bootWithSurface(
        `<section data-live-patch-lock style="display: ${display}"><div style="height: 300px"></div><button>Stop</button></section><p style="margin: 0">After</p>`,
      );
      expect(
        await preview(addCss('p { margin-top: -30px; height: 40px; opacity: .99; background-color: white }')),
      ).toEqual(matchFailure('protected', /cover a protected/));
    },
  );

  test('but moving it down a scrollable page is allowed', async () => {
    const { preview } = await bootWithSurface('<p>Before</p><input>');
    expect((await preview(setStyle('p', 'height', '3000px'))).ok).toBe(true);
  });
});

describe('protection is re-evaluated when the DOM changes', () => {
  test.each([
    [
      'a field is added',
      ($) => $('#card').append(document.createElement('input')),
      ($) => $('input').remove(),
    ],
    [
      'a child is locked',
      ($) => $('p').toggleAttribute('data-live-patch-lock'),
      ($) => $('p').toggleAttribute('data-live-patch-lock'),
    ],
    [
      'an ancestor turns private',
      ($) => $('main').setAttribute('data-classification', 'private'),
      ($) => $('main').removeAttribute('data-classification'),
    ],
  ])(
    'a patch is removed before the next paint when %s, and reapplied when that ends',
    async (_, protect, release) => {
      const { keep, health, $ } = await bootWithSurface('<main><div id="card"><p>Text</p></div></main>');
      const patchId = await keep(setStyle('#card', 'color', 'red'));
      protect($);
      await waitUntilBeforePaint();
      expect([getColour($('#card')) === RED, await health(patchId)]).toEqual([false, 'drifted']);
      release($);
      await waitUntilBeforePaint();
      expect(getColour($('#card'))).toBe(RED);
    },
  );

  test('a rule is removed when the parent of a field starts to match it', async () => {
    const { keep, $ } = await bootWithSurface(
      '<p class="warn">Text</p><div id="holder"><span contenteditable>Typed</span></div>',
    );
    await keep(addCss('.warn { color: red }'));
    $('#holder').className = 'warn';
    await waitUntilBeforePaint();
    expect(getColour($('span'))).not.toBe(RED);
  });

  test('a patch’s own controls do not lock their region', async () => {
    const { keep, $ } = await bootWithSurface('<div id="bar">Bar</div>');
    await keep(appendMarkup('#bar', '<select><option>A</option></select>'));
    await keep(setStyle('#bar', 'padding', '4px'), addCss('select { color: red }'));
    expect(getColour($('select'))).toBe(RED);
  });
});

describe('an occluded control', () => {
  test('is detected when a pseudo-element occludes it', async () => {
    addPageCss(
      '.card { position: relative } .stretched::after { content: ""; position: absolute; inset: 0 }',
    );
    const { preview } = await bootWithSurface(
      '<div class="card"><p><a href="#a">Help</a></p><input type="password"></div>',
    );
    expect(await preview(addClass('a', 'stretched'))).toEqual(matchFailure('protected', /cover/));
  });

  test('that is added later makes the patch drift', async () => {
    const { keep, health, $ } = await bootWithSurface(
      '<div id="slot" style="height: 40px"></div><p id="after">After</p>',
    );
    const patchId = await keep(
      addCss('#after { margin-top: -40px; height: 40px; opacity: .99; color: red }'),
    );
    $('#slot').innerHTML = '<button data-approval>Approve</button>';
    await waitUntilBeforePaint();
    expect([getColour($('p')) === RED, await health(patchId)]).toEqual([false, 'drifted']);
  });

  test('that the host itself occludes does not make the patch drift', async () => {
    const { keep, health } = await bootWithSurface(
      '<input><p id="veil" style="position: absolute; top: 0; margin: 0; padding: 40px">Loading</p>',
    );
    expect(await health(await keep(setStyle('#veil', 'color', 'red')))).toBe('active');
  });
});

test('a patch is removed when an ancestor of its surface is locked', async () => {
  const outer = mountHtml('<div><p id="text">Text</p></div>');
  const { keep, $ } = await bootWithSurface(outer.firstChild);
  await keep(setStyle('p', 'color', 'red'));
  outer.toggleAttribute('data-live-patch-lock');
  await waitUntilBeforePaint();
  expect(getColour($('p'))).not.toBe(RED);
});

test('locked content does not count towards a surface’s element limit', async () => {
  const { keep, $ } = await bootWithSurface(
    `<h1>Old</h1><div data-live-patch-lock>${'<br>'.repeat(7000)}</div>`,
  );
  await keep(setText('h1', 'New'));
  expect($('h1').textContent).toBe('New');
});
