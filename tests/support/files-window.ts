import { expect } from '@playwright/test';

export async function openFilesWindow(desktop) {
  const window = await desktop.raiseWindow('Files');
  const getEntry = (name) => window.getByRole('listitem', { name, exact: true });
  const clickButton = (name, parent = window) => parent.getByRole('button', { name, exact: true }).click();
  return {
    window,
    entry: getEntry,
    press: clickButton,
    open: (name) => getEntry(name).getByRole('button').first().click(),
    answer: async (text) => {
      await window.locator('form').getByRole('textbox').fill(text);
      await desktop.page.keyboard.press('Enter');
      await expect(window.locator('form')).toBeHidden();
    },
  };
}
