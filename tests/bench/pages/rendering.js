import { defineCatalog, validateSpec } from '@json-render/core';
import { defineRegistry, JSONUIProvider, Renderer } from '@json-render/react';
import { schema } from '@json-render/react/schema';
import { createElement as h } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import * as z from 'zod';
import { callTool, assertResult, createStopwatch } from './stopwatch.js';

const createRange = (count) => Array.from({ length: count }, (_, index) => index);

/** Our timing includes loading and verifying the artifact. The peer renders from values in memory. */
async function timeAgainstPeer(artifact, renderPeer, expected, runCount) {
  const { time, samples } = createStopwatch();
  const reference = await callTool('artifacts_create', { title: 'Drawing', ...artifact });
  const pane = document.body.appendChild(
    Object.assign(document.createElement('div'), { style: 'height:600px;overflow:auto' }),
  );
  for (let run = 0; run < runCount; run++) {
    const unmount = await time('ours', () => window.views.render(reference, pane));
    assertResult(pane.firstElementChild.shadowRoot.textContent.includes(expected), 'our drawing');
    unmount();
    const root = createRoot(pane);
    await time('theirs', () => flushSync(() => root.render(renderPeer())));
    assertResult(pane.textContent.includes(expected), 'their drawing');
    root.unmount();
  }
  pane.remove();
  return [samples.ours, samples.theirs];
}

export function timeTable() {
  const rows = createRange(10_000).map((id) => [
    id,
    `Town ${id % 97}`,
    id % 13,
    id / 8,
    `2026-03-1${id % 10}`,
  ]);
  const content = ['id,town,units,price,day', ...rows].join('\n');
  const renderTable = () =>
    h(
      'table',
      null,
      h(
        'tbody',
        null,
        rows.map((row) => h('tr', { key: row[0] }, ...row.map((cell) => h('td', null, cell)))),
      ),
    );
  return timeAgainstPeer({ kind: 'table', content }, renderTable, 'Town 7', 9);
}

/** A root, with 50 cards that each hold up to nine texts and buttons. */
export function timeInterface() {
  const createLeaf = (id) =>
    id % 4 ? { type: 'text', text: `Item ${id}` } : { type: 'button', label: `Open ${id}`, intent: 'open' };
  const cards = createRange(50).map((card) => ({
    type: 'card',
    title: `Group ${card}`,
    children: createRange(card ? 9 : 8).map((index) => createLeaf(card * 9 + index)),
  }));
  const tree = { type: 'card', title: 'All', children: cards };
  const elements = {};
  const flattenNode = ({ type, children = [], ...props }, key) => {
    elements[key] = {
      type,
      props,
      visible: true,
      children: children.map((child, index) => flattenNode(child, `${key}.${index}`)),
    };
    return key;
  };
  const spec = { root: flattenNode(tree, 'root'), elements };
  assertResult(Object.keys(elements).length === 500, '500 nodes');
  const components = {
    card: { props: z.strictObject({ title: z.string() }), slots: ['default'] },
    text: { props: z.strictObject({ text: z.string() }) },
    button: { props: z.strictObject({ label: z.string(), intent: z.string() }) },
  };
  const catalog = defineCatalog(schema, { components, actions: {} });
  const { registry } = defineRegistry(catalog, {
    components: {
      card: ({ props, children }) => h('section', null, h('h2', null, props.title), children),
      text: ({ props }) => h('p', null, props.text),
      button: ({ props }) => h('button', null, props.label),
    },
  });
  const renderPeer = () => {
    assertResult(catalog.validate(spec).success && validateSpec(spec).valid, 'their validation');
    // With several components, the catalog leaves props unchecked.
    for (const { type, props } of Object.values(elements)) components[type].props.parse(props);
    return h(JSONUIProvider, { registry }, h(Renderer, { spec, registry }));
  };
  return timeAgainstPeer({ kind: 'ui', content: JSON.stringify(tree) }, renderPeer, 'Item 449', 31);
}
