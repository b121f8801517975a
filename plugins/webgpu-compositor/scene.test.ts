import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyDrag, handleArrowKey, findSnapZone } from './dragging.ts';
import { computeInitialFrame, getVisibleFrame } from './frames.ts';
import { intersectFrames } from './geometry.ts';
import { ShapeBuffer } from './gpu/shapes.ts';
import { computeLayout } from './layout.ts';
import { getFocusedWindow, SnapZone } from './scene.ts';
import { reduceScene } from './scene-reducer.ts';

const area = { width: 1000, height: 700 };
const frame = { x: 100, y: 100, width: 400, height: 300 };
const createScene = (...actions) =>
  [['open', 'a'], ['open', 'b'], ...actions].reduce(
    (scene, [type, appId, fields]) => reduceScene(scene, { type, appId, frame, ...fields }),
    { area, windows: [], overview: false },
  );
const hasOverlap = (frames) =>
  frames.some((candidate, index) =>
    frames.slice(0, index).some((other) => intersectFrames(candidate, other)),
  );

test('shrinking the area keeps a window fully inside it, unless the window was positioned past the edge', () => {
  const getVisibleX = (x, width) =>
    getVisibleFrame(getFocusedWindow(createScene(['place', 'a', { frame: { ...frame, x } }])), {
      ...area,
      width,
    }).x;
  expect([getVisibleX(550, 1000), getVisibleX(550, 800), getVisibleX(700, 1000)]).toEqual([550, 400, 700]);
});

test('focus follows the top window that is not minimised', () => {
  const getFocusedId = (...actions) => getFocusedWindow(createScene(...actions))?.appId;
  expect([
    getFocusedId(),
    getFocusedId(['focus', 'a']),
    getFocusedId(['minimise', 'b']),
    getFocusedId(['close', 'b']),
  ]).toEqual(['b', 'a', 'a', 'a']);
  expect([
    getFocusedId(['minimise', 'a'], ['minimise', 'b']),
    getFocusedId(['minimise', 'b'], ['open', 'b']),
  ]).toEqual([undefined, 'b']);
  expect(createScene(['open', 'a'], ['focus', 'missing']).windows).toHaveLength(2);
});

test('a window regains its frame after being maximised or snapped, and is clamped to stay on screen', () => {
  const getFocusedFrame = (...actions) => getVisibleFrame(getFocusedWindow(createScene(...actions)), area);
  expect(getFocusedFrame(['toggle-maximise', 'a'])).toEqual({ x: 0, y: 0, ...area });
  expect(getFocusedFrame(['toggle-maximise', 'a'], ['toggle-maximise', 'a'])).toEqual(frame);
  expect(getFocusedFrame(['snap', 'a', { zone: 'right' }])).toEqual({
    x: 504,
    y: 8,
    width: 488,
    height: 684,
  });
  expect(getFocusedFrame(['snap', 'a', { zone: 'right' }], ['snap', 'a', { zone: undefined }])).toEqual(
    frame,
  );
  expect(getVisibleFrame({ frame: { ...frame, x: 5000, y: -50 } }, area)).toMatchObject({ x: 904, y: 0 });
  expect(getVisibleFrame({ frame }, { width: 390, height: 700 })).toEqual({
    x: 0,
    y: 0,
    width: 390,
    height: 700,
  });
});

test('resizing from the left keeps the right edge fixed, down to the minimum size', () => {
  expect(applyDrag(frame, 'nw', 500, -20)).toEqual({ x: 160, y: 80, width: 340, height: 320 });
});

test('edges and corners map to snap zones, and the centre maps to none', () => {
  const points = [
    [0, 350],
    [999, 20],
    [3, 690],
    [500, 0],
    [500, 350],
  ];
  expect(points.map(([x, y]) => findSnapZone(x, y, area))).toEqual([
    'left',
    'top-right',
    'bottom-left',
    'full',
    undefined,
  ]);
});

test('tiling skips minimised windows, and the overview shows all windows without overlap until one is focused', () => {
  const fourWindowActions = [
    ['open', 'c'],
    ['open', 'd'],
    ['minimise', 'd'],
  ];
  const tiles = computeLayout(createScene(...fourWindowActions, ['tile']))
    .filter(({ visible }) => visible)
    .map((placement) => placement.frame);
  expect([
    tiles.length,
    hasOverlap(tiles),
    tiles.reduce((sum, tile) => sum + tile.width * tile.height, 0) > 0.94 * 700_000,
  ]).toEqual([3, false, true]);
  const overview = ['overview', '', { on: true }];
  const thumbnails = computeLayout(createScene(...fourWindowActions, overview)).flatMap(
    ({ frame: unscaledFrame, scale, visible }) =>
      visible
        ? { ...unscaledFrame, width: unscaledFrame.width * scale, height: unscaledFrame.height * scale }
        : [],
  );
  expect([thumbnails.length, hasOverlap(thumbnails)]).toEqual([4, false]);
  expect(createScene(...fourWindowActions, overview, ['focus', 'c']).overview).toBe(false);
});

test('tiling preserves the on-screen order of windows, and never overlaps them', () => {
  const swapped = createScene(['snap', 'a', { zone: 'right' }], ['snap', 'b', { zone: 'left' }], ['tile']);
  expect(computeLayout(swapped).map((placement) => [placement.appId, placement.frame.x])).toEqual([
    ['a', 504],
    ['b', 8],
  ]);
  const eightWindowActions = 'cdefgh'.split('').map((appId) => ['open', appId]);
  const tileInArea = (width, height) => {
    const layout = computeLayout(
      createScene(...eightWindowActions, ['area', '', { area: { width, height } }], ['tile']),
    );
    const visiblePlacements = layout.filter((placement) => placement.visible);
    return [
      visiblePlacements.map(({ appId }) => appId).join(''),
      hasOverlap(visiblePlacements.map((placement) => placement.frame)),
    ];
  };
  expect([tileInArea(1280, 672), tileInArea(800, 500)]).toEqual([
    ['abcdefgh', false],
    ['efgh', false],
  ]);
});

test('new windows cascade from the centre', () => {
  let scene = { area, windows: [], overview: false };
  for (const appId of 'abc')
    scene = reduceScene(scene, {
      type: 'open',
      appId,
      frame: computeInitialFrame({ width: 400, height: 300 }, scene),
    });
  expect(scene.windows.map(({ frame: { x, y } }) => [x, y].join())).toEqual([
    '300,200',
    '340,240',
    '380,280',
  ]);
});

test('an arrow key moves a floating window and prevents the default action, but is ignored by a window that fills the area', () => {
  const pressArrowKey = (scene) => {
    const event = new KeyboardEvent('keydown', { key: 'ArrowRight', cancelable: true });
    handleArrowKey(event, 'b', {
      getScene: () => scene,
      dispatch: (action) => (scene = reduceScene(scene, action)),
    });
    return [getFocusedWindow(scene).frame, event.defaultPrevented];
  };
  expect(pressArrowKey(createScene())).toEqual([{ ...frame, x: 124 }, true]);
  expect(pressArrowKey(createScene(['toggle-maximise', 'b']))).toEqual([frame, false]);
  expect(pressArrowKey({ ...createScene(), area: { width: 390, height: 700 } })).toEqual([frame, false]);
});

test('after any action sequence each window is unique and on screen, and the dirty region covers every moved window', async () => {
  const appId = fc.constantFrom('a', 'b', 'c', 'd');
  const pixels = fc.integer({ min: -3000, max: 3000 });
  const size = fc.integer({ min: 1, max: 3000 });
  const action = fc.record({
    type: fc.constantFrom(
      'open',
      'place',
      'snap',
      'focus',
      'close',
      'minimise',
      'toggle-maximise',
      'tile',
      'overview',
    ),
    appId,
    frame: fc.record({ x: pixels, y: pixels, width: size, height: size }),
    zone: fc.constantFrom(undefined, ...SnapZone.options),
    on: fc.boolean(),
  });
  const property = fc.property(fc.array(action, { maxLength: 30 }), (actions) => {
    const shapes = new ShapeBuffer();
    let [scene, previousPositions] = [{ area, windows: [], overview: false }, []];
    for (const sceneAction of actions) {
      scene = reduceScene(scene, sceneAction);
      const layout = computeLayout(scene);
      const visiblePlacements = layout.filter((placement) => placement.visible);
      expect(new Set(layout.map((placement) => placement.appId)).size).toBe(layout.length);
      for (const placement of visiblePlacements)
        expect(intersectFrames(placement.frame, { x: 0, y: 0, ...area }).width).toBeGreaterThanOrEqual(96);
      const damage = shapes.update({ area, layout }, [], []);
      const positions = visiblePlacements.map(({ frame: { x, y } }) =>
        JSON.stringify({ x, y, width: 1, height: 1 }),
      );
      for (const moved of new Set(positions).symmetricDifference(new Set(previousPositions)))
        expect(intersectFrames(JSON.parse(moved), damage)).toBeDefined();
      expect(shapes.update({ area, layout }, [], [])).toBeUndefined();
      previousPositions = positions;
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
