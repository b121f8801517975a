import { describe, expect, test } from 'vitest';
import { page, userEvent } from 'vitest/browser';
import { unwrap } from '../../microkernel/index.ts';
import {
  addPageCss,
  matchFailure,
  mountHtml,
  bootWithSurface,
  setText,
} from '../../tests/support/browser-os.ts';
import { registerCleanup } from '../../tests/support/cleanup.ts';
import { Surfaces } from '../live-patch/contract.ts';
import { showApprovalCard } from './card.ts';

const PAGE = '<h1 data-live-region="title">Old</h1>';
const RETITLE = { op: 'set-text', region: 'title', text: 'New' };
const inspectSurface = (agent, options, surfaceId = 'app:test') =>
  agent.call('live.inspect', { surfaceId }, options);

describe('requests', () => {
  test('identify the principal and the call, with a diff that the agent does not control', async () => {
    const { agent, world } = await bootWithSurface(PAGE, { look: false });
    const staged = unwrap(
      await agent.call('live.stage', {
        title: 'T',
        rationale: 'Only fixes a typo',
        surfaceId: 'app:test',
        operations: [RETITLE],
      }),
    );
    await agent.call('live.preview', staged);
    expect(world.approvalRequests).toMatchObject([
      {
        principal: { kind: 'agent', id: 'agent' },
        tool: 'live.preview',
        targets: ['app:test'],
        risk: 'high',
        summary: 'Preview a change to app:test',
        changes: [{ label: 'Applies only on /' }, { before: 'Old', after: 'New' }],
        rationale: 'Only fixes a typo',
        payload: { ...staged, surfaceId: 'app:test', operations: [RETITLE] },
        digest: expect.stringMatching(/^[0-9a-f]{64}$/),
      },
    ]);
  });

  test.each([false, undefined, 'yes', {}, { allowForMs: 0 }])(
    'the response %j is a denial',
    async (response) => {
      const { agent, world } = await bootWithSurface(PAGE, { look: false });
      world.decide = async () => response;
      expect(await inspectSurface(agent)).toEqual(matchFailure('denied'));
    },
  );

  test('are limited in number per agent', async () => {
    const { agent, world } = await bootWithSurface(PAGE, { look: false });
    world.decide = () => new Promise(() => {});
    expect(await Promise.race(Array.from({ length: 17 }, () => inspectSurface(agent)))).toEqual(
      matchFailure('limit'),
    );
    expect(world.approvalRequests).toHaveLength(1);
  });
});

describe('allowances', () => {
  test('reduce ten edits to twelve approval requests, including every commit', async () => {
    const { keep, inspect, world } = await bootWithSurface(PAGE, { look: false });
    world.decide = async () => ({ allowForMs: 60_000 });
    for (let edit = 0; edit < 10; edit++) await inspect().then(() => keep(setText('h1', `Edit ${edit}`)));
    expect(world.approvalRequests.map(({ tool }) => tool)).toEqual([
      'live.inspect',
      'live.preview',
      ...Array(10).fill('live.commit'),
    ]);
  });

  test('cover one surface, for one connection of one agent, for a time', async () => {
    const { os, agent, connect, world, clock } = await bootWithSurface(PAGE, { look: false });
    await os.service(Surfaces).register('app:other', mountHtml(PAGE));
    world.decide = async () => ({ allowForMs: 1000 });
    await inspectSurface(agent);
    world.decide = async () => false;
    expect((await inspectSurface(agent)).ok).toBe(true);
    expect(await inspectSurface(agent, {}, 'app:other')).toEqual(matchFailure('denied'));
    expect(await inspectSurface(await connect({ id: 'other' }))).toEqual(matchFailure('denied'));
    clock.advance(1000);
    expect(await inspectSurface(agent)).toEqual(matchFailure('denied'));
  });
});

describe('the card', () => {
  const getCard = () => document.querySelector('webgpu-os-approval')?.shadowRoot.querySelector('dialog');
  const waitForCard = async () => (await expect.poll(getCard).toBeTruthy(), getCard());
  const clickButton = (name) => page.getByRole('button', { name, exact: true }).click();
  const bootWithCard = (html = PAGE) => bootWithSurface(html, { card: true, look: false });

  test('is in the top layer, starts disabled, and ignores scripted clicks', async () => {
    const { agent, root } = await bootWithCard();
    let result;
    const cardInserted = new Promise((resolve) =>
      new MutationObserver(resolve).observe(document.documentElement, { childList: true }),
    );
    void inspectSurface(agent).then((callResult) => (result = callResult));
    await cardInserted;
    const approve = getCard().querySelector('[data-approval="approve"]');
    expect([
      getCard().matches(':popover-open'),
      root.contains(getCard().getRootNode().host),
      approve.disabled,
    ]).toEqual([true, false, true]);
    await expect.poll(() => approve.disabled).toBe(false);
    approve.click();
    getCard().querySelector('[data-approval="deny"]').click();
    expect([result, getCard().isConnected]).toEqual([undefined, true]);
    await clickButton('Allow');
    await expect.poll(() => result?.ok).toBe(true);
    expect(getCard()).toBeUndefined();
  });

  test('renders an agent’s markup as text, and does not take focus from an input', async () => {
    const { agent, $ } = await bootWithCard(`${PAGE}<input>`);
    $('input').focus();
    const markup = '<img src=x onerror=alert(1)>';
    const staged = unwrap(
      await agent.call('live.stage', {
        title: 'T',
        rationale: markup,
        surfaceId: 'app:test',
        operations: [{ ...RETITLE, text: markup }],
      }),
    );
    const previewPromise = agent.call('live.preview', staged);
    await waitForCard();
    expect([getCard().querySelector('blockquote').textContent, getCard().querySelector('img')]).toEqual([
      `“${markup}”`,
      null,
    ]);
    expect(document.activeElement).toBe($('input'));
    await clickButton('Deny');
    expect(await previewPromise).toEqual(matchFailure('denied'));
  });

  function showRequest(fields) {
    const abortController = new AbortController();
    registerCleanup(() => abortController.abort());
    const request = {
      principal: { kind: 'agent', id: 'agent', title: 'Agent' },
      tool: 'files.overwrite',
      targets: [],
      summary: 'Overwrite notes.txt',
      changes: [],
      prompt: { approve: 'Allow', deny: 'Deny' },
      ...fields,
    };
    return showApprovalCard(request, abortController.signal, undefined);
  }

  test.each([
    [{}, 'Your request'],
    [{ operatorHeading: 'Your edit' }, 'Your edit'],
  ])('heads the operator’s own call by its prompt %j, whatever the tool’s name', (promptFields, expected) => {
    void showRequest({
      principal: { kind: 'operator', id: 'operator', title: 'You' },
      tool: 'live.example',
      prompt: { approve: 'Allow', deny: 'Deny', ...promptFields },
    });
    expect(getCard().querySelector('.asker').textContent).toBe(expected);
  });

  test('reveals hidden characters in every field, including Details', async () => {
    const text = 'report\u202etxt\u{e0041}';
    void showRequest({
      principal: { kind: 'agent', id: 'agent', title: text },
      summary: text,
      caution: text,
      rationale: text,
      approveIn: text,
      payload: { text },
      changes: [
        { label: text, before: `${text}1`, after: `${text}2`, context: { before: text, after: text } },
      ],
    });
    await page.getByText('Details').click();
    await expect.poll(() => getCard().textContent.split('report‹U+202E›txt‹U+E0041›').length - 1).toBe(11);
    expect(getCard().textContent).not.toMatch(/[\u202e\u{e0041}]/u);
  });

  test('appears promptly with 5,000 hunks and megabytes of text, counts them, and scrolls to the last', async () => {
    const longText = 'A line of the new appendix.\n'.repeat(150_000);
    const changes = Array.from({ length: 5000 }, (_, index) => ({
      label: `notes.txt, line ${index * 9}`,
      before: `old ${index}`,
      after: index === 1 ? longText : `new ${index}`,
    }));
    const startedAt = performance.now();
    const responsePromise = showRequest({ changes, payload: { longText } });
    expect(performance.now() - startedAt).toBeLessThan(1500);
    const [body, indicator] = ['.body', '.more-below'].map((selector) => getCard().querySelector(selector));
    expect(getCard().querySelector('header').textContent).toContain('5,000 changes');
    await expect.poll(() => indicator.hidden).toBe(false);
    await expect.poll(() => getCard().querySelectorAll('ins').length, { timeout: 20_000 }).toBe(5000);
    expect(getCard().querySelectorAll('ins')[1].textContent === longText).toBe(true);
    await expect
      .poll(() => (body.scrollTo(0, body.scrollHeight), indicator.hidden), { timeout: 10_000 })
      .toBe(true);
    await expect.element(page.getByText('notes.txt, line 44991')).toBeInTheDocument();
    const lastHunk = [...getCard().querySelectorAll('ins')].at(-1);
    await expect
      .poll(
        () => (
          body.scrollTo(0, body.scrollHeight),
          body.getBoundingClientRect().bottom - lastHunk.getBoundingClientRect().bottom
        ),
      )
      .toBeGreaterThan(0);
    await clickButton('Deny');
    expect(await responsePromise).toBe(false);
  });

  test('shows a one-character change in a 5,000-character line without scrolling', async () => {
    const createLine = (digit) => `${'lorem ipsum '.repeat(300)}pay $${digit}00 ${'dolor sit '.repeat(140)}`;
    void showRequest({
      changes: [{ label: 'terms.txt, line 1', before: createLine(1), after: createLine(9) }],
    });
    const body = getCard().querySelector('.body');
    expect([...body.querySelectorAll('mark')].map(({ textContent }) => textContent)).toEqual(['1', '9']);
    expect(body.scrollHeight).toBe(body.clientHeight);
    for (let index = 0; index < 4; index++)
      await page
        .getByRole('button', { name: /unchanged characters/ })
        .first()
        .click();
    expect(body.querySelector('ins').innerText).toBe(createLine(9));
  });

  test('keeps its buttons visible with a very long summary', () => {
    void showRequest({ summary: `Create ${'\u{e0041}'.repeat(1000)}` });
    expect(getCard().scrollHeight).toBe(getCard().clientHeight);
  });

  test('closes when its call is cancelled', async () => {
    const abortController = new AbortController();
    const inspectPromise = inspectSurface((await bootWithCard()).agent, { signal: abortController.signal });
    await waitForCard();
    abortController.abort();
    expect([await inspectPromise, getCard()]).toEqual([matchFailure('cancelled'), undefined]);
  });

  test('avoids overlapping the preview, and shows the previous state while Compare is held', async () => {
    addPageCss('h1 { position: fixed; right: 30px; bottom: 60px }');
    const { operator, $ } = await bootWithCard();
    const staged = unwrap(
      await operator.call('live.stage', { title: 'T', surfaceId: 'app:test', operations: [RETITLE] }),
    );
    const { activationHash } = unwrap(await operator.call('live.preview', staged));
    const commitPromise = operator.call('live.commit', { patchId: staged.patchId, activationHash });
    expect((await waitForCard()).getBoundingClientRect().bottom).toBeLessThan(
      $('h1').getBoundingClientRect().top,
    );
    getCard().querySelector('[aria-pressed]').focus();
    await userEvent.keyboard('{Space>}');
    expect($('h1').innerText).toBe('Old');
    await userEvent.keyboard('{/Space}');
    expect($('h1').innerText).toBe('New');
    await clickButton('Keep');
    expect((await commitPromise).ok).toBe(true);
  });

  test.each([
    ['the page', '<dialog>Modal</dialog>'],
    ['a shadow root', '<p><template shadowrootmode="open"><dialog>Modal</dialog></template></p>'],
  ])('can still be answered over a modal dialog in %s, opened before or after it', async (_, html) => {
    const { agent, $ } = await bootWithCard(PAGE + html);
    const modal = $('dialog') ?? $('p').shadowRoot.firstChild;
    for (const openModal of [() => modal.showModal(), () => undefined]) {
      const inspectPromise = inspectSurface(agent);
      await waitForCard();
      openModal();
      await clickButton('Allow');
      expect((await inspectPromise).ok).toBe(true);
    }
  });
});
