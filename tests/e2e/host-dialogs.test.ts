import { expect } from '@playwright/test';
import { bundleHost } from '../support/bundle.ts';
import { embedKernel, test } from '../support/embed.ts';

let serveBundle;
test.beforeAll(async () => {
  serveBundle = await bundleHost('dialogs');
});

async function openHost(page, hostsUrl, dialogKind) {
  await serveBundle(page);
  await page.goto(`${hostsUrl}/hosts/dialogs.html#${dialogKind}`);
  const host = await embedKernel(page, { card: true });
  const card = page.locator('webgpu-os-approval dialog');
  const field = page.getByLabel('Note');
  return {
    card,
    field,
    approveButton: card.locator('[data-approval="approve"]'),
    openDialog: async () => {
      await page.getByRole('button', { name: 'Edit' }).click();
      await field.click();
      await page.keyboard.type('draft');
    },
    /** Resolves once the card is visible. `outcome` settles when it is answered. */
    requestApproval: async () => {
      const outcome = host.call('live.inspect', { surfaceId: 'app:host' });
      await expect(card).toBeVisible();
      return { outcome };
    },
    expectDraft: async (value) => {
      await expect(field).toBeVisible();
      await expect(field).toHaveValue(value);
    },
  };
}

for (const dialogKind of [
  'radix-modal',
  'radix-non-modal',
  'native-modal',
  'native-light-dismiss',
  'native-modal-popover',
  'focus-trap',
  'focus-trap-light-dismiss',
  'popover',
  'shadow-popover',
  'window-click-trap',
]) {
  test(`${dialogKind}: the card accepts pointer and keyboard input, and the host’s dialog keeps its text`, async ({
    page,
    hostsUrl,
  }) => {
    const { card, field, approveButton, openDialog, requestApproval, expectDraft } = await openHost(
      page,
      hostsUrl,
      dialogKind,
    );
    await openDialog();

    let { outcome } = await requestApproval();
    await page.keyboard.type(' one');
    await card.getByRole('heading').click();
    await card.getByRole('button', { name: 'Allow', exact: true }).click();
    expect((await outcome).ok).toBe(true);
    await page.keyboard.type(' two');
    await expectDraft('draft one two');

    ({ outcome } = await requestApproval());
    await expect(approveButton).toBeEnabled();
    await page.keyboard.press('Alt+KeyA');
    await expect(card).toBeFocused();
    // The body, Details, the timed allowance, Deny and Allow.
    for (let index = 0; index < 5; index++) await page.keyboard.press('Tab');
    await expect(approveButton).toBeFocused();
    await page.keyboard.press('Enter');
    expect((await outcome).ok).toBe(true);
    await expect(field).toBeFocused();

    ({ outcome } = await requestApproval());
    await page.keyboard.press('Alt+KeyA');
    await page.keyboard.press('Escape');
    await expect(field).toBeFocused();
    // Escape has already denied a modal card.
    if (!dialogKind.startsWith('native')) await card.getByRole('button', { name: 'Deny' }).click();
    expect((await outcome).error.code).toBe('denied');
    await expectDraft('draft one two');
  });
}

for (const dialogKind of ['radix-modal', 'popover', 'shadow-popover']) {
  test(`${dialogKind}: opened after the card, it closes by its own Escape and survives the answer`, async ({
    page,
    hostsUrl,
  }) => {
    const { card, field, approveButton, openDialog, requestApproval } = await openHost(
      page,
      hostsUrl,
      dialogKind,
    );
    const { outcome } = await requestApproval();
    await openDialog();
    await card.hover();
    await page.keyboard.press('Escape');
    await expect(field).toBeHidden();
    await openDialog();
    await approveButton.click();
    expect((await outcome).ok).toBe(true);
    await expect(field).toBeVisible();
  });
}

test('the card scrolls by wheel under a scroll lock, and survives a click in a host’s popover', async ({
  page,
  hostsUrl,
}) => {
  await page.setViewportSize({ width: 1200, height: 260 });
  for (const dialogKind of ['radix-modal', 'popover']) {
    await page.goto('about:blank');
    const { card, field, approveButton, openDialog, requestApproval } = await openHost(
      page,
      hostsUrl,
      dialogKind,
    );
    await openDialog();
    const { outcome } = await requestApproval();
    await card.getByText('Details').click();
    await expect(card.getByText('More below')).toBeVisible();
    await page.mouse.wheel(0, 2000);
    await expect(card.getByText('More below')).toBeHidden();
    await field.click();
    await expect.poll(() => card.evaluate((dialog) => dialog.matches(':popover-open'))).toBe(true);
    await approveButton.click();
    expect((await outcome).ok).toBe(true);
    await expect(field).toBeVisible();
  }
});

test.describe('on a touch screen', () => {
  test.use({ hasTouch: true });
  for (const dialogKind of ['radix-modal', 'popover', 'focus-trap'])
    test(`${dialogKind}: a tap answers the card`, async ({ page, hostsUrl }) => {
      const { approveButton, openDialog, requestApproval, expectDraft } = await openHost(
        page,
        hostsUrl,
        dialogKind,
      );
      const { outcome } = await requestApproval();
      await openDialog();
      await approveButton.tap();
      expect((await outcome).ok).toBe(true);
      await expectDraft('draft');
    });
});
