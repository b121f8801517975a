// Fuzz input generators. Inputs are nearly valid, since those reach the most code. Every URL in them is
// supplied by the test.

const EDGE_CASE_STRINGS = [
  '',
  ' ',
  '\0',
  '\ud800',
  '\ufeff',
  '\u202e',
  'é😀',
  '__proto__',
  'constructor',
  '..',
  '/',
  '*',
  '%',
  '\\',
  '"',
  '<b>',
  '${1}',
  '=1+1',
  '-1',
  'a'.repeat(5000),
];
const EDGE_CASE_NUMBERS = [0, -1, 0.5, 1, 2, 3, 255, 2 ** 31, 2 ** 53, 1e308, -1e308];

const createNestedArray = (depth) => Array.from({ length: depth }).reduce((inner) => [inner], []);

export function generateEdgeCase(random) {
  if (random.chance(0.004))
    return random.pick([() => 'x'.repeat(2e6), () => Array(50_000).fill(1), () => createNestedArray(1000)])();
  return random.pick([
    ...EDGE_CASE_STRINGS,
    ...EDGE_CASE_NUMBERS,
    null,
    true,
    false,
    [],
    {},
    [null],
    [[]],
    JSON.parse('{"__proto__":{"polluted":1}}'),
  ]);
}

/**
 * Generates a value for a JSON Schema. `fieldGenerators[name]` returns a value that a field of that name is
 * likely to accept.
 */
export function generateValue(schema, random, fieldGenerators, name = '', depth = 0) {
  const generateChild = (childSchema, childName = name) =>
    generateValue(childSchema, random, fieldGenerators, childName, depth + 1);
  const variants = schema.anyOf ?? schema.oneOf;
  if (variants) return generateChild(random.pick(variants));
  if ('const' in schema) return schema.const;
  if (schema.enum) return random.pick(schema.enum);
  if (Object.hasOwn(fieldGenerators, name) && schema.type !== 'array') return fieldGenerators[name]();
  if (depth > 8) return null;
  switch (schema.type) {
    case 'object':
      return Object.fromEntries(
        Object.entries(schema.properties ?? {}).flatMap(([key, childSchema]) =>
          schema.required?.includes(key) || random.chance(0.2)
            ? [[key, generateChild(childSchema, key)]]
            : [],
        ),
      );
    case 'array':
      return Array.from({ length: random.pick([0, 1, 1, 1, 2, 3]) }, () => generateChild(schema.items ?? {}));
    case 'string':
      return random.chance(0.8) ? random.pick(['a', 'b', 'note']) : random.pick(EDGE_CASE_STRINGS);
    case 'integer':
    case 'number':
      return random.chance(0.8) ? 1 + random.below(4) : random.pick(EDGE_CASE_NUMBERS);
    case 'boolean':
      return random.chance(0.5);
    default:
      return generateEdgeCase(random);
  }
}

/** Returns a copy of `value` with one part replaced, removed, duplicated or inserted. */
export function mutateValue(value, random) {
  if (typeof value === 'string' && random.chance(0.7)) {
    const offset = random.below(value.length + 1);
    return value.slice(0, offset) + random.pick(EDGE_CASE_STRINGS) + value.slice(offset + random.below(3));
  }
  const keys = typeof value === 'object' && value ? Object.keys(value) : [];
  if (keys.length === 0 || random.chance(0.05)) return generateEdgeCase(random);
  const key = random.pick(keys);
  const replacementEntries = random.chance(0.85)
    ? [[key, mutateValue(value[key], random)]]
    : random.pick([
        [],
        [
          [key, value[key]],
          ['extra', value[key]],
        ],
      ]);
  const entries = Object.entries(value).flatMap((entry) => (entry[0] === key ? replacementEntries : [entry]));
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

export const maybeMutateValue = (value, random) => (random.chance(0.4) ? mutateValue(value, random) : value);

/**
 * Generators of valid and forbidden markup, CSS and selectors. `url` is the only URL in the output, and its
 * scripts only set `window.ran`.
 */
export function createWebGenerators(random, url) {
  const { pick, below, chance } = random;
  const generateList = (maxCount, generateItem, separator = '') =>
    Array.from({ length: 1 + below(maxCount) }, generateItem).join(separator);
  const pickWeighted = (commonValues, edgeCases) => pick(chance(0.8) ? commonValues : edgeCases);
  const generateAttribute = () =>
    pickWeighted(
      [
        'class="a"',
        'title="t"',
        'type="checkbox"',
        'hidden',
        'data-live-event="go"',
        'name="children"',
        'role="dialog"',
        'open',
      ],
      [
        'onclick="ran=1"',
        'onerror=ran=1',
        'autofocus onfocus="ran=1"',
        `src="${url}"`,
        `href="${url}"`,
        'href="javascript:ran=1"',
        `style="background:url(${url})"`,
        `formaction=${url}`,
        'id="secret"',
        'for="secret"',
        'form="login"',
        'data-live-patch-lock',
        'popover',
        'is="x-y"',
        'title="',
      ],
    );
  const generateMarkup = (depth = 0) => {
    if (depth > 3 || (depth > 0 && chance(0.3)))
      return pickWeighted(['Words', ' '], ['<!--', ']]>', '&lt;', '</div>', '<', '\0', 'ran=1']);
    const tag = pickWeighted(
      ['div', 'p', 'b', 'button', 'ul', 'li', 'table', 'td', 'label', 'input', 'select', 'form', 'details'],
      [
        'script',
        'img',
        'svg',
        'math',
        'style',
        'iframe',
        'a',
        'link',
        'meta',
        'base',
        'template',
        'noscript',
        'textarea',
        'video',
        'object',
        'dialog',
        'x-y',
      ],
    );
    return `<${tag} ${chance(0.6) ? generateList(2, generateAttribute, ' ') : ''}>${generateList(2, () => generateMarkup(depth + 1))}${chance(0.9) ? `</${tag}>` : ''}`;
  };
  const generateCompoundSelector = () =>
    pickWeighted(
      ['h1', 'p', 'li', '.a', 'section', ':scope', 'li:first-child', 'div'],
      [
        '*',
        'input',
        '#secret',
        'form',
        '[data-live-patch-lock]',
        '[value^="h"]',
        ':has(input)',
        ':not(p)',
        ':is(*, input)',
        'body',
        ':root',
        'p::before',
        'p:hover',
        '\\69nput',
        '>>>',
        '&',
        '[',
      ],
    );
  const generateSelector = () =>
    chance(0.7)
      ? generateCompoundSelector()
      : generateList(3, generateCompoundSelector, pick([' ', ' > ', ' + ', ' ~ ', ', ']));
  const generateDeclaration = () =>
    pickWeighted(
      [
        ['color', 'red'],
        ['margin-top', '-400px'],
        ['margin-bottom', '-3em'],
        ['display', 'none'],
        ['opacity', '0'],
        ['font-size', '90px'],
        ['background', 'black'],
        ['width', 'calc(1px * 5000)'],
        ['visibility', 'hidden'],
      ],
      [
        ['background', `url(${url})`],
        ['background', `\\75rl(${url})`],
        ['cursor', `image-set("${url}" 1x)`],
        ['background', 'var(--picture)'],
        ['position', 'fixed'],
        ['--picture', `url(${url})`],
        ['color', 'red;}*{display:none'],
        ['color', 'red !important'],
        ['content', 'attr(value)'],
        ['all', 'unset'],
      ],
    );
  const generateRule = () =>
    `${generateSelector()} { ${generateList(2, () => generateDeclaration().join(': '), '; ')} }`;
  const generateCss = () =>
    generateList(
      2,
      () =>
        chance(0.9)
          ? generateRule()
          : pick([
              `@import "${url}";`,
              `@font-face { src: url(${url}) }`,
              `@media all { ${generateRule()} }`,
              `p { ${generateRule()} }`,
              '}',
              '/*',
              '</style>',
            ]),
      '\n',
    );
  return {
    markup: () => generateMarkup(),
    selector: generateSelector,
    declaration: generateDeclaration,
    css: generateCss,
    attribute: generateAttribute,
  };
}
