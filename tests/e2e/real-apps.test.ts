import { expect } from '@playwright/test';
import { bundleHost } from '../support/bundle.ts';
import { embedKernel, test } from '../support/embed.ts';

const CRIMSON = 'rgb(220, 20, 60)';

// Scalar also opens a group by itself, as the page scrolls to it.
const expandScalarGroup = (page, group, expanded) =>
  expect(async () => {
    const toggle = page.locator('aside').getByRole('button', { name: `Group - ${group}` });
    if ((await toggle.getAttribute('aria-expanded')) !== String(expanded)) await toggle.click();
    await expect(toggle).toHaveAttribute('aria-expanded', String(expanded), { timeout: 500 });
  }).toPass({ timeout: 15_000 });

/**
 * Each of `steps` is `[action, isVisible]`: the action re-renders the app, and `isVisible` is the expected
 * visibility of the patched element.
 */
const APPS = [
  {
    name: 'swagger-ui (React)',
    page: 'swagger-ui',
    originalText: 'List the members',
    getContainer: (page) => page.locator('#operations-members-listMembers'),
    steps: [
      [(page) => page.getByText('List the books').click(), true],
      [(page) => page.getByRole('button', { name: 'Try it out' }).click(), true],
      [(page) => page.getByPlaceholder('Filter by tag').fill('books'), false],
      [(page) => page.getByPlaceholder('Filter by tag').fill('members'), true],
      [(page) => page.locator('#operations-tag-members').click(), false],
      [(page) => page.locator('#operations-tag-members').click(), true],
      [(page) => page.getByText('Patched words').click(), true],
      [(page) => page.getByPlaceholder('Filter by tag').fill(''), true],
    ],
  },
  {
    name: 'Scalar (Vue)',
    page: 'scalar',
    originalText: 'Add a book',
    getContainer: (page) => page.locator('[data-sidebar-id$="POST/books"]').first(),
    steps: [
      [(page) => expandScalarGroup(page, 'members', true), true],
      [(page) => expandScalarGroup(page, 'books', false), false],
      [(page) => expandScalarGroup(page, 'books', true), true],
      [(page) => page.getByRole('tab', { name: 'Python' }).click(), true],
      [(page) => page.getByText('Patched words').click(), true],
    ],
  },
  {
    name: 'vanilla-jsoneditor (Svelte)',
    page: 'jsoneditor',
    originalText: 'Ulysses',
    getContainer: (page) => page.locator('[data-path="%2Fbooks%2F1"]'),
    steps: [
      [(page) => page.getByText('Emma').click(), true],
      [(page) => page.getByTitle(/^Collapse all/).click(), false],
      [(page) => page.getByTitle(/^Expand all/).click(), true],
      [
        (page) => page.evaluate(() => window.editor.patch([{ op: 'add', path: '/books/0', value: 'Dune' }])),
        false,
      ],
      [(page) => page.evaluate(() => window.editor.patch([{ op: 'remove', path: '/books/0' }])), true],
      [
        (page) =>
          page.evaluate(() => window.editor.patch([{ op: 'add', path: '/books/-', value: 'Ivanhoe' }])),
        true,
      ],
    ],
  },
  {
    name: 'RapiDoc (Lit)',
    page: 'rapidoc',
    originalText: 'List the members',
    getContainer: (page) => page.locator('#list-members'),
    steps: [
      [(page) => page.getByText('List the books').click(), true],
      [(page) => page.getByPlaceholder('Filter').pressSequentially('books\n'), false],
      [
        (page) =>
          page
            .getByPlaceholder('Filter')
            .fill('')
            .then(() => page.keyboard.press('Enter')),
        true,
      ],
      [(page) => page.locator('rapi-doc').evaluate((element) => element.setAttribute('theme', 'dark')), true],
    ],
  },
];

for (const { name, page: file, originalText, getContainer, steps } of APPS) {
  test(`${name}: a patch survives use and a reload, stays on its element, and rolls back`, async ({
    page,
    hostsUrl,
  }) => {
    const patched = page.getByText('Patched words').filter({ visible: true });
    const expectPatchVisibility = async (isVisible) => {
      await expect(patched).toHaveCount(Number(isVisible));
      if (isVisible) await expect(getContainer(page).getByText('Patched words')).toHaveCSS('color', CRIMSON);
    };
    await page.goto(`${hostsUrl}/hosts/${file}.html`);
    await expect(getContainer(page).getByText(originalText).first()).toBeVisible();
    let host = await embedKernel(page, { root: '#app' });
    expect((await host.inspect()).outline).toContain(originalText);
    const target = { ref: await host.findRef(originalText) };
    const patchId = await host.keep(
      { op: 'set-text', ...target, text: 'Patched words' },
      { op: 'set-style', ...target, property: 'color', value: 'crimson' },
    );
    await expectPatchVisibility(true);
    for (const [index, [step, isVisible]] of steps.entries()) {
      await test.step(`step ${index + 1}`, () => step(page).then(() => expectPatchVisibility(isVisible)));
    }

    // The surface is registered immediately, before the app has rendered.
    await page.goto(`${hostsUrl}/hosts/${file}.html?again`, { waitUntil: 'commit' });
    await page.locator('#app').waitFor({ state: 'attached' });
    host = await embedKernel(page, { root: '#app' });
    await expectPatchVisibility(true);
    expect(await host.health()).toEqual(['active']);
    await host.ok('live.rollback', { patchId });
    await expectPatchVisibility(false);
    await expect(getContainer(page).getByText(originalText).first()).not.toHaveCSS('color', CRIMSON);
    await steps[0][0](page);
  });
}

test.describe('a React list that reorders', () => {
  let serveBundle;
  test.beforeAll(async () => {
    serveBundle = await bundleHost('react-list');
  });

  for (const listKind of ['keyed', 'unkeyed']) {
    test(`${listKind}: patches follow their rows, drift when prices change, and never break React`, async ({
      page,
      hostsUrl,
    }) => {
      await serveBundle(page);
      const clickButton = (name) => page.getByRole('button', { name }).first().click();
      const expectRows = (...rows) =>
        expect.poll(() => page.getByRole('listitem').allInnerTexts()).toEqual(rows);
      await page.goto(`${hostsUrl}/hosts/react-list.html#${listKind}`);
      await expect(page.locator('h1')).toHaveText('Fruit');
      const originalHtml = await page.locator('#app').innerHTML();
      let host = await embedKernel(page, { root: '#app' });
      await host.inspect();
      const patchIds = [
        await host.keep(
          { op: 'set-text', selector: 'h1', text: 'Produce' },
          { op: 'add-class', selector: 'h1', className: 'ours' },
        ),
        await host.keep({ op: 'set-text', selector: 'li:nth-child(2) button', text: 'Drop' }),
        await host.keep({
          op: 'replace-content',
          selector: 'li:nth-child(3)',
          markup: 'Cherry, eight dollars',
        }),
      ];

      await clickButton('Toggle sale');
      await expect(page.locator('h1.sale.ours')).toHaveText('Produce');
      await clickButton('Toggle sale');
      await clickButton('Rotate');
      await expectRows('Banana $1 Drop', 'Cherry, eight dollars', 'Apple $3 Remove');
      await clickButton('Raise prices');
      await expectRows('Banana $2 Remove', 'Cherry $9 Remove', 'Apple $4 Remove');
      expect(await host.health()).toEqual(['active', 'drifted', 'drifted']);
      await clickButton('Reset');
      await clickButton('Drop');
      await expectRows('Apple $3 Remove', 'Cherry, eight dollars');

      await page.reload();
      host = await embedKernel(page, { root: '#app' });
      await expectRows('Apple $3 Remove', 'Banana $1 Drop', 'Cherry, eight dollars');
      for (const patchId of patchIds) await host.ok('live.rollback', { patchId });
      expect(await page.locator('#app').innerHTML()).toBe(originalHtml);
      await clickButton('Rotate');
      await expectRows('Banana $1 Remove', 'Cherry $8 Remove', 'Apple $3 Remove');
    });
  }
});
