import { callTool, assertResult, waitForNextFrame, createStopwatch } from './stopwatch.js';

const callArtifactTool = (verb, input) => callTool(`artifacts_${verb}`, input);
export const generateLines = (count, createLine) =>
  Array.from({ length: count }, (_, index) => createLine(index)).join('\n');
export const generateProse = (byteCount, seed) =>
  generateLines(byteCount / 50, (index) => `Line ${index} of part ${seed} says **little** of any note.`);

export async function timeTools(byteCount, runCount) {
  const { time, samples } = createStopwatch();
  const content = `Version 1.\n${generateProse(byteCount, 0)}`;
  await waitForNextFrame();
  const longTaskDurations = [];
  new PerformanceObserver((list) =>
    longTaskDurations.push(...list.getEntries().map(({ duration }) => duration)),
  ).observe({ type: 'longtask' });
  for (let run = 0; run < runCount; run++) {
    const { artifactId } = await time('create', () =>
      callArtifactTool('create', { kind: 'document', title: 'Notes', content }),
    );
    const edits = [{ find: 'Version 1.', replace: 'Version 2.' }];
    await time('edit one line', () => callArtifactTool('update', { artifactId, expectedRevision: 1, edits }));
    const { files } = await time('read a page', () => callArtifactTool('read', { artifactId }));
    assertResult(files[0].content.startsWith('Version 2.'), 'the edit');
    await time('restore', () =>
      callArtifactTool('restore', { artifactId, revision: 1, expectedRevision: 2 }),
    );
  }
  await waitForNextFrame();
  return { ...samples, 'longest task, if over 50': [Math.max(0, ...longTaskDurations)] };
}
