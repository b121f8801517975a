import AxeBuilder from '@axe-core/playwright';
import { expect } from '@playwright/test';

export const DISPLAY_CONFIGS = [
  ['light', 1440, 900],
  ['dark', 1440, 900],
  ['light', 390, 800],
  ['dark', 390, 800],
];

/**
 * Returns a function that checks accessibility and overflow, and saves a screenshot in test-results/ for
 * manual review.
 */
export async function createVisualChecker(page, colorScheme, width, height) {
  await page.emulateMedia({ colorScheme });
  await page.setViewportSize({ width, height });
  return async (viewName) => {
    await page.screenshot({ path: `test-results/screenshots/${viewName}-${colorScheme}-${width}.png` });
    const { violations } = await new AxeBuilder({ page })
      // Otherwise axe would hang on the sandboxed frame, where no script runs.
      .setLegacyMode()
      .options({ preload: false, iframes: false })
      .analyze();
    const seriousViolations = violations.filter(
      ({ impact }) => impact === 'serious' || impact === 'critical',
    );
    expect(
      seriousViolations.map(
        ({ id, nodes }) => `${viewName}: ${id} at ${nodes.map(({ target }) => target.join(' ')).join(', ')}`,
      ),
    ).toEqual([]);
    const overflowing = await page
      .locator('.window-content')
      .evaluateAll((elements) =>
        elements
          .filter((element) => element.scrollWidth > element.clientWidth)
          .map((element) => element.textContent.slice(0, 40)),
      );
    expect(overflowing).toEqual([]);
  };
}
