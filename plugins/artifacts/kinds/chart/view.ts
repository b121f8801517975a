import { downloadFile, toFileName } from '../../../../lib/ui/download.ts';
import { createElement } from '../../../../lib/ui/element.ts';
import { getErrorMessage } from '../../../../microkernel/index.ts';
import { createButton } from '../declarative/button.ts';
import type { LoadedData } from '../declarative/data.ts';
import { renderLoadedData } from '../declarative/render-loaded.ts';
import type { ArtifactCanvas } from '../project.ts';
import styles from './chart.css?inline';
import { drawChart } from './draw.ts';
import { exportSvg, toPng } from './export.ts';
import type { ChartModel } from './load.ts';

/** `fallback` is the width until a hidden chart becomes measurable. */
const WIDTH = { min: 200, fallback: 640 };
const HEIGHT = { min: 260, max: 440, widthRatio: 0.52 };

export function showChart(
  loaded: LoadedData<ChartModel>,
  title: string,
  parent: HTMLElement,
  canvas: ArtifactCanvas,
): () => void {
  canvas.addStyles(styles);
  return renderLoadedData(loaded, parent, canvas, (chart, container, formatButton) =>
    drawFigure(chart, chart.spec.title ?? title, container, formatButton),
  );
}

function drawFigure(
  chart: ChartModel,
  title: string,
  container: HTMLElement,
  formatButton: HTMLElement,
): () => void {
  const figure = createElement('div', { class: 'chart-figure' });
  const errorElement = createElement('p', { class: 'chart-failure', role: 'alert' });
  const createExportButton = (format: string, convert: (svg: Blob) => Promise<Blob>): HTMLElement => {
    const exportButton = createButton(format, () => {
      errorElement.textContent = '';
      convert(exportSvg(figure, title)).then(
        (file) => downloadFile(toFileName(title, `.${format.toLowerCase()}`), file.type, file),
        (error: unknown) =>
          (errorElement.textContent = `The ${format} could not be made: ${getErrorMessage(error)}`),
      );
    });
    exportButton.title = exportButton.ariaLabel = `Download ${format}`;
    return exportButton;
  };
  const toolbar = createElement(
    'div',
    { class: 'chart-tools' },
    createElement('h2', {}, title),
    createExportButton('SVG', async (svg) => svg),
    createExportButton('PNG', toPng),
    formatButton,
  );
  container.append(createElement('div', { class: 'chart' }, toolbar, errorElement, figure));

  let drawnWidth = 0;
  const redrawIfResized = (): void => {
    const width = Math.max(WIDTH.min, figure.clientWidth || drawnWidth || WIDTH.fallback);
    if (width === drawnWidth) return;
    drawnWidth = width;
    const height = Math.round(Math.min(HEIGHT.max, Math.max(HEIGHT.min, width * HEIGHT.widthRatio)));
    figure.replaceChildren(...drawChart(chart, title, { width, height }));
  };
  redrawIfResized();
  // Drawing changes the observed height, so it is deferred to the next frame to avoid a `ResizeObserver`
  // loop.
  let frameRequestId = 0;
  const observer = new ResizeObserver(() => {
    cancelAnimationFrame(frameRequestId);
    frameRequestId = requestAnimationFrame(redrawIfResized);
  });
  observer.observe(figure);
  return () => {
    observer.disconnect();
    cancelAnimationFrame(frameRequestId);
  };
}
