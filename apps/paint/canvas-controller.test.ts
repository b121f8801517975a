import { expect, test } from 'vitest';
import { Operator, unwrap } from '../../microkernel/index.ts';
import { bootBrowserOs } from '../../tests/support/browser-os.ts';
import { CanvasController } from './canvas-controller.ts';

const [SOURCE_PATH, MOVED_PATH] = ['/user/workspace/boat.png', '/user/workspace/old/ship.png'];

/** Creates a controller with a PNG open. The file has trailing bytes, so re-encoding it changes its hash. */
async function setUpOpenFile() {
  const { os } = await bootBrowserOs();
  const operator = os.service(Operator);
  const callFiles = async (name, input) => unwrap(await operator.call(`files.${name}`, input));
  const canvas = new OffscreenCanvas(40, 40);
  canvas.getContext('2d').fillRect(0, 0, 20, 20);
  const content = await new Blob([await canvas.convertToBlob(), 'more']).bytes();
  const { hash } = await callFiles('create', { path: SOURCE_PATH, content });
  const layerMock = { errorMessage: undefined };
  const call = async (_, { width, height }) => {
    if (layerMock.errorMessage)
      return { ok: false, error: { code: 'limit', message: layerMock.errorMessage } };
    const layerCanvas = Object.assign(document.createElement('canvas'), { width, height });
    return { ok: true, value: { layer: { canvas: layerCanvas, changed() {}, release() {} } } };
  };
  const controller = new CanvasController({ client: { call }, resolve: (token) => os.service(token) });
  await controller.open(SOURCE_PATH);
  const drawStroke = () => {
    controller.picture.value.beginStroke(controller.brush.current, { x: 30, y: 30, pressure: 1 });
    controller.picture.value.endStroke();
  };
  const setDataClass = (dataClass) =>
    callFiles('overwrite', { path: SOURCE_PATH, content, expectedHash: hash, dataClass });
  return { controller, files: callFiles, hash, layers: layerMock, draw: drawStroke, classify: setDataClass };
}

test.each([
  ['operator', 'move', { to: MOVED_PATH }],
  ['restricted', 'move', { to: MOVED_PATH }],
  ['private', 'trash', {}],
])('a source that is %s at its %s is saved with that data class', async (dataClass, verb, extraInput) => {
  const {
    controller,
    files: callFiles,
    hash,
    draw: drawStroke,
    classify: setDataClass,
  } = await setUpOpenFile();
  await setDataClass(dataClass);
  await callFiles(verb, { path: SOURCE_PATH, ...extraInput });
  drawStroke();
  await controller.save();
  const saved = await callFiles('load', { path: extraInput.to ?? SOURCE_PATH });
  expect(saved.dataClass).toBe(dataClass);
  expect(saved.hash).not.toBe(hash);
  expect((await callFiles('list', { path: '/user/workspace' })).entries).toHaveLength(1);
});

test('Save leaves an unedited file as it is, and writes an edited one', async () => {
  const { controller, files: callFiles, hash, draw: drawStroke } = await setUpOpenFile();
  expect(await controller.save()).toBe(true);
  expect((await callFiles('load', { path: SOURCE_PATH })).hash).toBe(hash);
  drawStroke();
  await controller.save();
  expect((await callFiles('load', { path: SOURCE_PATH })).hash).not.toBe(hash);
});

test('a failed layer allocation keeps the current picture, and reports the cause', async () => {
  const { controller, layers: layerMock } = await setUpOpenFile();
  const picture = controller.picture.value;
  layerMock.errorMessage = 'Close another app.';
  await controller.create({ width: 10, height: 10 });
  expect(controller.actionState.error.value).toContain('Close another app.');
  expect(controller.picture.value).toBe(picture);
  expect(picture.layer.value).toBeDefined();
});
