import morphdom from 'morphdom';
import { renderOrderRows } from '../../hosts/orders.js';
import { callTool, waitForNextFrame, createStopwatch } from './stopwatch.js';

const surfaceId = 'app:host';

function createOperations(count, rowCount, text) {
  return Array.from({ length: count }, (_, index) => {
    const selector = `tr:nth-child(${1 + Math.floor((index * rowCount) / count)}) a`;
    return index % 2
      ? { op: 'set-text', selector, text }
      : { op: 'set-style', selector, property: 'color', value: 'crimson' };
  });
}

function editDirectly(root, operations) {
  for (const { selector, text, value } of operations) {
    const link = root.querySelector(selector);
    if (text) link.firstChild.data = text;
    else link.style.color = value;
  }
}

async function openStrictStore() {
  const openRequest = indexedDB.open('floor');
  openRequest.onupgradeneeded = () => openRequest.result.createObjectStore('edits', { autoIncrement: true });
  await new Promise((resolve) => (openRequest.onsuccess = resolve));
  return (value) => {
    const transaction = openRequest.result.transaction('edits', 'readwrite', { durability: 'strict' });
    transaction.objectStore('edits').add(JSON.stringify(value));
    return new Promise((resolve) => (transaction.oncomplete = resolve));
  };
}

/** Times 40 operations through each tool, and the same edits made directly and with morphdom. */
export async function timeCycle(rowCount) {
  const { time, samples } = createStopwatch();
  const app = document.querySelector('#app');
  const resetRows = () => (document.querySelector('tbody').innerHTML = renderOrderRows(rowCount));
  const writeDurably = await openStrictStore();
  for (let iteration = 0; iteration < 25; iteration++) {
    const operations = createOperations(40, rowCount, `Lap ${iteration}`);
    await time('inspect, one page', () => callTool('live.inspect', { surfaceId }));
    await time('find', () => callTool('live.inspect', { surfaceId, find: `Order ${10_000 + rowCount - 1}` }));
    const { patchId, patchHash } = await time('stage', () =>
      callTool('live.stage', { title: 'Lap', surfaceId, operations }),
    );
    const preview = await time('preview', () => callTool('live.preview', { patchId, patchHash }));
    await time('commit', () => callTool('live.commit', { patchId, activationHash: preview.activationHash }));
    if (!app.textContent.includes(`Lap ${iteration}`))
      throw new Error(`The patch of iteration ${iteration} is not visible.`);
    await time('rollback', () => callTool('live.rollback', { patchId }));

    const edited = app.cloneNode(true);
    editDirectly(edited, operations);
    await time('morphdom and layout', () => morphdom(app, edited));
    resetRows();
    await time('direct edits and layout', () => editDirectly(app, operations));
    await time(
      'two strict transactions',
      async () => (await writeDurably(operations), await writeDurably(operations)),
    );
    resetRows();
  }
  return samples;
}

async function commitPatch(operations) {
  const { patchId, patchHash } = await callTool('live.stage', { title: 'Lap', surfaceId, operations });
  const { activationHash } = await callTool('live.preview', { patchId, patchHash });
  await callTool('live.commit', { patchId, activationHash });
  return patchId;
}

export async function commitFiftyPatches(rowCount) {
  for (const operation of createOperations(50, rowCount, 'Patched')) await commitPatch([operation]);
}

const RENDERS = {
  'one cell': (body, iteration) => (body.rows[5].cells[4].firstChild.data = `$${iteration}.00`),
  'add or remove a row': (body, iteration) =>
    iteration % 2
      ? body.lastChild.remove()
      : body.insertAdjacentHTML('beforeend', renderOrderRows(1).replace('10000', '99999')),
  'rewrite the list': (body, _, rowCount) => (body.innerHTML = renderOrderRows(rowCount)),
};

/**
 * Returns the milliseconds for each of two renders, including layout, and the number of patched texts
 * afterwards.
 */
export async function timeRenders(name, iteration, rowCount) {
  const body = document.querySelector('tbody');
  const { time, samples } = createStopwatch();
  // The `await` lets mutation observers run inside the timed span.
  for (const step of [0, 1])
    await time(
      name,
      async () => (RENDERS[name](body, iteration * 2 + step, rowCount), await Promise.resolve()),
    );
  await waitForNextFrame();
  return { samples: samples[name], patched: body.textContent.split('Patched').length - 1 };
}

export async function cyclePatches(count) {
  for (let iteration = 0; iteration < count; iteration++)
    await callTool('live.rollback', {
      patchId: await commitPatch(createOperations(2, 2, `Lap ${iteration}`)),
    });
}
