import { createElement } from '../../../../lib/ui/element.ts';
import { createButton } from '../declarative/button.ts';
import sharedStyles from '../declarative/declarative.css?inline';
import type { ArtifactCanvas, ArtifactProject, ArtifactRenderer } from '../project.ts';
import { bindInput, buildInput, type FormInput } from './inputs.ts';
import { loadUi, type UiNode } from './load.ts';
import { buildTabs } from './tabs.ts';
import styles from './ui.css?inline';

const NUMBER_FORMAT = new Intl.NumberFormat('en', { maximumSignificantDigits: 15 });

type Dispose = () => void;

interface RenderContext {
  readonly project: ArtifactProject;
  readonly canvas: ArtifactCanvas;
  readonly inputs: FormInput[];
  /**
   * Tables and charts, which import their libraries lazily and render once they are connected and have a
   * size.
   */
  readonly deferredViews: (() => Promise<Dispose>)[];
}

export const render: ArtifactRenderer = async (project, canvas) => {
  const context: RenderContext = { project, canvas, inputs: [], deferredViews: [] };
  const root = createElement('div', { class: 'ui' }, buildNode(await loadUi(project), context));
  canvas.addStyles(sharedStyles);
  canvas.addStyles(styles);
  canvas.element.append(root);
  const disposers: Dispose[] = [() => root.remove()];
  const dispose = (): void => disposers.forEach((disposer) => disposer());
  try {
    for (const renderView of context.deferredViews) disposers.push(await renderView());
  } catch (error) {
    dispose();
    throw error;
  }
  return dispose;
};

function buildNode(node: UiNode, context: RenderContext): HTMLElement {
  const createBox = (name: string, ...content: (Node | string | false)[]): HTMLElement =>
    createElement('div', { class: `ui-${name}` }, ...content);
  const childElements = 'children' in node ? node.children.map((child) => buildNode(child, context)) : [];
  switch (node.type) {
    case 'stack':
    case 'row':
      return createBox(node.type, ...childElements);
    case 'tab':
      return createBox('stack', ...childElements);
    case 'tabs':
      return buildTabs(
        childElements.map((panel, index) => {
          const tab = node.children[index];
          return { label: tab?.type === 'tab' ? tab.label : '', panel };
        }),
      );
    case 'grid': {
      const grid = createBox('grid', ...childElements);
      grid.style.setProperty(
        '--count',
        String(node.columns ?? Math.min(4, Math.max(1, childElements.length))),
      );
      return grid;
    }
    case 'card':
      return createBox(
        'card',
        node.title !== undefined && createElement('h2', {}, node.title),
        ...childElements,
      );
    case 'heading':
      return createElement('h2', { class: 'ui-heading' }, node.text);
    case 'text':
      return createElement('p', { class: `ui-text ${node.tone ?? ''}` }, node.text);
    case 'divider':
      return createElement('hr');
    case 'list':
      return createElement(
        node.ordered ? 'ol' : 'ul',
        {},
        ...node.items.map((item) => createElement('li', {}, item)),
      );
    case 'metric':
      return createBox(
        'metric',
        createElement('span', { class: 'muted' }, node.label),
        createElement(
          'strong',
          {},
          typeof node.value === 'string' ? node.value : NUMBER_FORMAT.format(node.value),
        ),
        node.detail !== undefined && createElement('span', { class: node.tone ?? 'muted' }, node.detail),
      );
    case 'table': {
      const frame = createBox('frame');
      context.deferredViews.push(async () => {
        const { renderTable } = await import('../table/view.ts');
        return renderTable(node.table, node.title ?? context.project.title, frame, context.canvas);
      });
      return node.title ? createBox('titled', createElement('h2', {}, node.title), frame) : frame;
    }
    case 'chart': {
      const frame = createBox('frame');
      context.deferredViews.push(async () => {
        const { showChart } = await import('../chart/view.ts');
        return showChart(node.chart, context.project.title, frame, context.canvas);
      });
      return frame;
    }
    case 'button':
      return createIntentButton(node, context);
    default: {
      const input = buildInput(node);
      if (context.canvas.formState) bindInput(input, context.canvas.formState);
      context.inputs.push(input);
      return input.field;
    }
  }
}

function createIntentButton(
  { label, intent, primary }: Extract<UiNode, { type: 'button' }>,
  { inputs, canvas }: RenderContext,
): HTMLElement {
  const buttonElement = createButton(label, (event) => {
    // An intent represents a user action, so ignore a synthetic click (`isTrusted` is false).
    if (!event.isTrusted || !inputs.every(({ control }) => control.reportValidity())) return;
    canvas.onIntent({
      name: intent,
      label,
      values: Object.fromEntries(inputs.map(({ name, read }) => [name, read()])),
    });
  });
  buttonElement.classList.toggle('primary', primary ?? false);
  return buttonElement;
}
