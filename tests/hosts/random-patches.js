import { createSeededRandom } from './seeded.js';

const PROTECTED_SELECTOR =
  'input,textarea,select,[contenteditable],[data-live-patch-lock],[data-classification="private"]';

export function growTree(root, seed) {
  const { below, pick, chance } = createSeededRandom(seed);
  const generateMarkup = (depth) => {
    if (chance(0.05)) {
      return pick([
        '<input value="SECRET">',
        '<textarea>SECRET</textarea>',
        '<p data-live-patch-lock><b>SECRET</b></p>',
        '<p data-classification="private">SECRET</p>',
      ]);
    }
    if (depth === 0 || chance(0.2))
      return pick(['Alpha', ' Beta ', 'Alpha', '漢字 😀', '\n  ', '<!-- note -->', '']);
    const attributes = [
      ' title="tip"',
      ' class="card  wide"',
      ' aria-label="name"',
      ' style="color:teal"',
      ` data-live-region="r${below(9)}"`,
    ].filter(() => chance(0.25));
    const children = Array.from({ length: 1 + below(4) }, () => generateMarkup(depth - 1));
    if (chance(0.08))
      return `<div><template shadowrootmode="open">${children.join('')}<slot></slot></template>Slotted</div>`;
    if (chance(0.15)) return `<ul>${children.map((child) => `<li>${child}</li>`).join('')}</ul>`;
    const tag = pick(['div', 'div', 'section', 'span', 'b']);
    return `<${tag}${attributes.join('')}>${children.join('')}</${tag}>`;
  };
  root.setHTMLUnsafe(Array.from({ length: 6 }, () => generateMarkup(4)).join(''));
}

const collectNodes = (node) => [
  node,
  ...[...(node.shadowRoot ? [node.shadowRoot] : []), ...node.childNodes].flatMap(collectNodes),
];

/**
 * Serialises `root` with its shadow roots. An image's attributes are sorted, because restoring their order
 * would refetch it.
 */
function serializeMarkup(root) {
  const sortAttributes = (tag) =>
    tag
      .match(/[\w:-]+(?:="[^"]*")?/g)
      .toSorted()
      .join(' ');
  const shadowRoots = collectNodes(root).filter((node) => node instanceof ShadowRoot);
  return root.getHTML({ shadowRoots }).replaceAll(/<img(?: [\w:-]+="[^"]*")*>/g, sortAttributes);
}

function createRandomOperation({ pick, below }, ref) {
  return pick([
    { op: 'set-text', ref, text: `Text ${below(99)}` },
    { op: 'set-attribute', ref, name: pick(['title', 'aria-label', 'data-state']), value: `v${below(9)}` },
    { op: 'remove-attribute', ref, name: pick(['title', 'aria-label', 'role']) },
    { op: 'add-class', ref, className: pick(['wide', 'marked']) },
    { op: 'remove-class', ref, className: pick(['wide', 'card', 'marked', 'nav-link']) },
    {
      op: 'set-style',
      ref,
      ...pick([
        { property: 'color', value: 'red' },
        { property: 'padding', value: '0.3em' },
        { property: 'font-size', value: '110%' },
      ]),
    },
    {
      op: 'append-markup',
      ref,
      markup: pick(['<b class="added">More</b>', 'text <button data-live-event="go">Go</button>']),
    },
    { op: 'replace-content', ref, markup: '<i>Replaced</i> <span>twice</span>' },
    { op: 'remove-node', ref },
    { op: 'add-css', ref, css: pick([':scope { letter-spacing: 1px }', 'b, a, span { color: green }']) },
  ]);
}

/** Commits random patches and rolls them back in random order. Throws on the first invariant violation. */
export async function patchAtRandom(root, agent, seed, stepCount) {
  const random = createSeededRandom(seed);
  const assertInvariant = (condition, message) => {
    if (!condition) throw new Error(`Seed ${seed}: ${message}`);
  };
  const surfaceId = 'app:host';
  const [markup, nodes] = [serializeMarkup(root), collectNodes(root)];
  const snapshotElement = (element) =>
    JSON.stringify([
      element.outerHTML,
      element.value,
      element.checkVisibility(),
      getComputedStyle(element).color,
      getComputedStyle(element).fontSize,
    ]);
  const protectedSnapshots = nodes
    .filter((node) => node.matches?.(PROTECTED_SELECTOR))
    .map((element) => [element, snapshotElement(element)]);
  const call = async (name, input) => {
    const result = await agent.call(name, input);
    assertInvariant(!JSON.stringify(result).includes('SECRET'), `${name} leaked protected content`);
    assertInvariant(
      result.ok || !/failed inside|could not be proven/.test(result.error.message),
      `${name}: ${result.error?.message}`,
    );
    return result;
  };
  const counts = { committed: 0, refused: 0, cascaded: 0, operations: {} };
  let committedPatchIds = [];

  const commitRandomPatch = async () => {
    let page = (await call('live.inspect', { surfaceId })).value;
    while (page.cursor && random.chance(0.6))
      page = (await call('live.inspect', { surfaceId, cursor: page.cursor })).value;
    const refs = page.outline.match(/(?<=^>*|\[)\d+(?=[ :])/gm) ?? ['1'];
    // Use adjacent refs, so that patches often overlap.
    const startIndex = random.below(Math.min(refs.length, random.pick([8, 40, 400])));
    const operations = Array.from({ length: 1 + random.below(3) }, () =>
      createRandomOperation(random, refs[(startIndex + random.below(5)) % refs.length]),
    );
    const markupBefore = serializeMarkup(root);
    let result = await call('live.stage', { title: 'Random', surfaceId, operations });
    const { patchId, patchHash } = result.value ?? {};
    if (result.ok) result = await call('live.preview', { patchId, patchHash });
    if (!result.ok) {
      counts.refused++;
      return assertInvariant(
        serializeMarkup(root) === markupBefore,
        `a refused patch changed the page: ${result.error.message}`,
      );
    }
    result = await call('live.commit', { patchId, activationHash: result.value.activationHash });
    assertInvariant(result.ok, `a verified preview did not commit: ${result.error?.message}`);
    committedPatchIds.push(patchId);
    counts.committed++;
    for (const { op } of operations) counts.operations[op] = true;
  };
  const rollBackRandomPatch = async () => {
    let result = await call('live.rollback', { patchId: random.pick(committedPatchIds), cascade: true });
    if (result.error?.code === 'conflict')
      result = await call('live.rollback', { patchId: committedPatchIds.at(-1) });
    assertInvariant(result.ok, `a rollback failed: ${result.error?.message}`);
    const undonePatchIds = [result.value.receipt, ...(result.value.cascaded ?? [])].map(
      ({ patchId }) => patchId,
    );
    counts.cascaded += undonePatchIds.length - 1;
    committedPatchIds = committedPatchIds.filter((patchId) => !undonePatchIds.includes(patchId));
  };

  for (let step = 0; step < stepCount || committedPatchIds.length > 0; step++) {
    await (step >= stepCount || (committedPatchIds.length > 0 && random.chance(0.2))
      ? rollBackRandomPatch()
      : commitRandomPatch());
    // One patch may hide the target of another, which stays applied.
    const inactivePatch = (await call('live.history', {})).value.patches.find(
      ({ health, reason }) => health && health !== 'active' && !reason.startsWith('Its target is hidden'),
    );
    assertInvariant(
      !inactivePatch,
      `a patch stopped showing on a page that did not change: ${inactivePatch?.reason}`,
    );
    assertInvariant(
      nodes.every((node) => node.isConnected),
      'a host node was detached',
    );
    assertInvariant(
      protectedSnapshots.every(([element, snapshot]) => snapshotElement(element) === snapshot),
      'protected content changed',
    );
  }
  const [markupAfter, nodesAfter] = [serializeMarkup(root), collectNodes(root)];
  const mismatchIndex = markup.split('').findIndex((character, index) => character !== markupAfter[index]);
  assertInvariant(
    markupAfter === markup,
    `the markup differs: ${markup.slice(mismatchIndex - 80, mismatchIndex + 80)} became ${markupAfter.slice(mismatchIndex - 80, mismatchIndex + 80)}`,
  );
  assertInvariant(
    nodesAfter.length === nodes.length && nodesAfter.every((node, index) => node === nodes[index]),
    'the nodes differ',
  );
  return counts;
}
