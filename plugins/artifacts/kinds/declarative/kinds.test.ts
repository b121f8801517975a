import { countTokens } from 'gpt-tokenizer';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { userEvent } from 'vitest/browser';
import { createMemoryDrafts } from '../../../../tests/support/memory-drafts.ts';
import { createProject, renderProject } from '../../../../tests/support/rendering.ts';
import { downloadRevision } from '../../download.ts';

const modules = import.meta.glob('../{table,chart,ui}/{check,render,guide}.ts', { eager: true });
const getKindModules = (name) =>
  Object.assign(
    {},
    ...['check', 'render', 'guide'].map((moduleName) => modules[`../${name}/${moduleName}.ts`]),
  );

describe.each([
  ['table', 'Bolt, M6'],
  ['chart', 'Revenue and cost'],
  ['ui', 'Recalculate'],
])('%s', (name, expectedText) => {
  const { check, render, guide } = getKindModules(name);

  test('its guide is at most 500 tokens, and its example validates and renders', async () => {
    const files = { [guide.example.filename]: guide.example.content };
    await check(createProject(files));
    expect((await renderProject(render, files)).element.textContent).toContain(expectedText);
    expect(countTokens(guide.rules + guide.example.content)).toBeLessThanOrEqual(500);
  });

  test('rendering revalidates a stored file', async () => {
    await expect(renderProject(render, { 'a.json': '{"type":' })).rejects.toMatchObject({
      code: 'invalid-input',
      message: expect.stringContaining('a.json is not valid JSON'),
    });
  });
});

const MAC_ROMAN = Uint8Array.from('Land;Gr\x9a\xa7e\nK\x8arnten;2,5\n'.split(''), (byte) =>
  byte.charCodeAt(0),
);

test('another encoding can be selected, and the download uses it', async () => {
  const files = { 'a.csv': MAC_ROMAN };
  const drafts = createMemoryDrafts();
  const { $ } = await renderProject(
    (project, canvas) => getKindModules('table').render({ ...project, drafts }, canvas),
    files,
  );
  expect($('.data-note').textContent).toContain('is read as Western (Windows-1252)');
  await userEvent.click($('.data-note button'));
  await userEvent.selectOptions($('select:focus'), 'Western (Mac Roman)');
  await expect.poll(() => $('[role=table]').textContent).toContain('GrößeKärnten');
  const { file } = await captureDownload({
    click: () => downloadRevision({ ...createProject(files), kind: 'table', drafts }),
  });
  expect(await file.text()).toBe('Land;Größe\nKärnten;2,5\n');
});

test('a chart whose field needs another encoding passes validation, and renders once that encoding is selected', async () => {
  const source = Uint8Array.of(...MAC_ROMAN, 0x0a);
  const files = { 'a.json': { type: 'bar', source: 'a.csv', x: 'Land', y: 'Größe' }, 'a.csv': source };
  await getKindModules('chart').check(createProject(files));
  const { $ } = await renderProject(getKindModules('chart').render, files);
  expect($('.data-notes').textContent).toContain('the data has no field "Größe"');
  await userEvent.click($('.data-note button'));
  await userEvent.selectOptions($('select:focus'), 'Western (Mac Roman)');
  await expect.poll(() => $('svg')?.textContent).toContain('Kärnten');
});

/** Clicks `button` and resolves to the downloaded file and its name. */
async function captureDownload(button) {
  const click = vi.spyOn(HTMLAnchorElement.prototype, 'click').mockClear().mockReturnValue();
  onTestFinished(() => click.mockRestore());
  button.click();
  await expect.poll(() => click.mock.contexts.length).toBe(1);
  const [{ href, download: name }] = click.mock.contexts;
  return { name, file: await (await fetch(href)).blob() };
}

test('a downloaded table is named and encoded for Excel, with formulas escaped', async () => {
  const rows = [
    ['東京', '=1+1'],
    ['-1+1', -2.5],
    ['@SUM(A1)', '=A1\n+2'],
  ];
  const { $ } = await renderProject(getKindModules('table').render, {
    'a.json': { columns: ['=a', 'b'], rows },
  });
  const { name, file } = await captureDownload($('.table-tools button'));
  expect([name, file.type.split(';')[0]]).toEqual(['Test.csv', 'text/csv']);
  expect(new TextDecoder('utf-8', { ignoreBOM: true }).decode(await file.arrayBuffer())).toBe(
    `\ufeff"'=a",b\r\n東京,"'=1+1"\r\n"'-1+1",-2.5\r\n"'@SUM(A1)","'=A1\n+2"\r\n`,
  );
});

test.each([
  ['a.csv', 'Statement 2026\r\n\r\nitem;amount;\r\nFee;-5,10 €;x\r\nTea;12,50;y\r\n'],
  ['a.csv', 'Name,Email,\nAnn,a@x.example,vip\nBob,b@x.example,new\n'],
  ['a.csv', 'id,choices,gpa\n1,"1,2",3.125\n2,"2,4",2.875\n'],
  ['a.csv', 'sep=|\na|b\n1|2\n'],
  ['a.csv', '7,5;8\n9;0,25\n'],
  ['a.csv', 'a;b\n-1:30;-%5\n'],
  ['a.tsv', 'a\tb\n-1.5 kg\t007\n'],
])('downloads %s unchanged: %j', async (name, text) => {
  const downloaded = await captureDownload(
    (await renderProject(getKindModules('table').render, { [name]: text })).$('.table-tools button'),
  );
  expect([downloaded.name, await downloaded.file.text()]).toEqual([name.replace('a', 'Test'), text]);
});

test('escapes formulas in every row of a download, whichever delimiter the spreadsheet expects', async () => {
  const { $ } = await renderProject(getKindModules('table').render, {
    'a.csv': '=A1\n@a;b\n-5+cmd|x;x,=1+1\n-5 €;+A1\n',
  });
  expect(await (await captureDownload($('.table-tools button'))).file.text()).toBe(
    `"'=A1"\n"'@a";b\n"'-5+cmd|x";"x,=1+1"\n-5 €;"'+A1"\n`,
  );
});

test('a downloaded chart is self-contained, with its title and legend', async () => {
  const data = [
    { k: 'North\u0007', v: 1 },
    { k: 'South', v: 3 },
  ];
  const { $ } = await renderProject(getKindModules('chart').render, {
    'a.json': { type: 'pie', title: 'In/out', label: 'k', value: 'v', data },
  });
  const svg = await captureDownload($('[title="Download SVG"]'));
  const markup = await svg.file.text();
  expect([svg.name, svg.file.type]).toEqual(['In out.svg', 'image/svg+xml']);
  expect(markup).toMatch(/In\/out.*North.*South.*75%/s);
  expect(markup).not.toContain('var(');

  const png = await captureDownload($('[title="Download PNG"]'));
  const image = await createImageBitmap(png.file);
  const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
  context.drawImage(image, 0, 0);
  expect([png.name, png.file.type]).toEqual(['In out.png', 'image/png']);
  // The centre pixel of the legend's first swatch.
  expect([...context.getImageData(50, 126, 1, 1).data]).toEqual([0x6c, 0x63, 0xf0, 255]);
});
