import { expect } from '@playwright/test';

export async function openPaintWindow(desktop) {
  const { page } = desktop;
  const window = await desktop.raiseWindow('Paint');
  const canvas = window.getByLabel('Canvas');
  const getButton = (name) => window.getByRole('button', { name, exact: true });
  const cdpSession = await page.context().newCDPSession(page);
  await expect(canvas).toBeVisible();
  return {
    window,
    canvas,
    button: getButton,
    press: (name) => getButton(name).click(),
    getPixel: (x, y) =>
      canvas.evaluate(
        (element, point) => [...element.getContext('2d').getImageData(...point, 1, 1).data],
        [x, y],
      ),
    /** Draws through `points`, in image pixels. If `force` is set, the pointer is a pen. */
    drawStroke: async (points, force) => {
      await canvas.hover();
      const box = await canvas.boundingBox();
      const scale = box.width / Number(await canvas.getAttribute('width'));
      const sendMouseEvent = (type, [x, y]) =>
        cdpSession.send('Input.dispatchMouseEvent', {
          type,
          x: box.x + x * scale,
          y: box.y + y * scale,
          button: 'left',
          buttons: type === 'mouseReleased' ? 0 : 1,
          clickCount: 1,
          ...(force && { pointerType: 'pen', force }),
        });
      await sendMouseEvent('mousePressed', points[0]);
      for (const point of points.slice(1)) await sendMouseEvent('mouseMoved', point);
      await sendMouseEvent('mouseReleased', points.at(-1));
    },
    name: async (text) => {
      await window.getByRole('textbox', { name: 'Save in the workspace as' }).fill(text);
      await page.keyboard.press('Enter');
    },
  };
}
