export const HEADER_PATCH = {
  id: 'live_dashboard_header_01',
  title: 'Clarify dashboard status',
  rationale: 'Put the current state and review action together.',
  surfaceId: 'app:os.dashboard',
  operations: [
    { op: 'set-text', region: 'header', text: 'System status' },
    {
      op: 'append-markup',
      region: 'actions',
      markup: '<button data-live-event="dashboard.review">Review details</button>',
    },
  ],
};

export const createToolCallReply = (name, input) => ({
  toolCalls: [{ name, arguments: JSON.stringify(input) }],
});

/**
 * Responds to each request of a run with the next step. A step receives the merged tool results so far, and
 * the last result.
 */
export function scriptModel(model, steps) {
  model.on({ predicate: () => true }, ({ messages }) => {
    const runMessages = messages.slice(
      messages.findLastIndex(({ role, content }) => role === 'user' && content) + 1,
    );
    const results = runMessages
      .filter(({ role }) => role === 'tool')
      .map(({ content }) => (content.startsWith('{') ? JSON.parse(content) : content));
    return (steps[results.length] ?? steps.at(-1))(
      Object.assign({}, ...results.filter((result) => typeof result === 'object')),
      results.at(-1),
    );
  });
}

export function createEditingSteps(patch) {
  return [
    () => createToolCallReply('live_inspect', { surfaceId: patch.surfaceId }),
    () => createToolCallReply('live_stage', patch),
    ({ patchId, patchHash }) => createToolCallReply('live_preview', { patchId, patchHash }),
    ({ patchId, activationHash }) => createToolCallReply('live_commit', { patchId, activationHash }),
    ({ receipt }, lastResult) => ({
      content: receipt
        ? 'Done. The header now reads **System status**, with a review button beside it.'
        : `It was not kept: ${lastResult}`,
    }),
  ];
}
