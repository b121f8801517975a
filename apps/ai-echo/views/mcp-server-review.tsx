import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { pluralize, revealHiddenCharacters } from '../../../lib/text/text.ts';
import { renderChangeList } from '../../../lib/ui/change-list.ts';
import { DomContent, Button, Notice, StatusBadge } from '../../../lib/ui/components.tsx';
import { toCanonicalJson, type ChangeDescription } from '../../../microkernel/index.ts';
import type { OutsideDefinition, ReviewedTool, ServerReview } from '../../../plugins/mcp/contract.ts';
import type { McpServerDraft } from './mcp-server-draft.ts';

/**
 * Together with AI Echo's own tools, a higher count approaches the limit of 128 that some providers enforce.
 */
const TOOL_COUNT_WARNING_THRESHOLD = 100;

export function McpServerReview({
  review,
  draft,
}: {
  review: ServerReview;
  draft: McpServerDraft;
}): JSX.Element {
  const { tools, vanished, unusable } = review;
  const enabledCount = tools.filter((tool) => tool.enabled).length;
  // Changed tools must be accepted individually, so the bulk toggle excludes them.
  const unchangedTools = tools.filter(({ status }) => status !== 'changed');
  const areAllEnabled = unchangedTools.every((tool) => tool.enabled);
  const sortedTools = [...tools.filter(({ status }) => status === 'changed'), ...unchangedTools];
  return (
    <>
      {tools.length === 0 ? (
        <Notice tone="neutral">This server offers no tools.</Notice>
      ) : (
        <div class="outside-review">
          <div class="row">
            <strong class="spacer" role="status">
              {enabledCount} of {pluralize(tools.length, 'tool')} on
            </strong>
            {unchangedTools.length > 0 && (
              <Button variant="quiet" onClick={() => draft.setToolsEnabled(unchangedTools, !areAllEnabled)}>
                {areAllEnabled ? 'Turn all off' : 'Turn all on'}
              </Button>
            )}
          </div>
          <small class="muted">The server wrote these words, and the model will read them.</small>
          <ul class="outside-tools">
            {sortedTools.map((tool) => (
              <ToolReviewItem key={tool.definition.name} tool={tool} draft={draft} />
            ))}
          </ul>
        </div>
      )}
      {enabledCount > TOOL_COUNT_WARNING_THRESHOLD && (
        <Notice tone="warn">Some model providers refuse a request with this many tools.</Notice>
      )}
      {vanished.length > 0 && (
        <Notice tone="warn">No longer offered: {revealHiddenCharacters(vanished.join(', '))}.</Notice>
      )}
      {unusable.map(({ name, reason }) => (
        <Notice key={name} tone="warn">
          {revealHiddenCharacters(`${name} cannot be used: ${reason}`)}
        </Notice>
      ))}
    </>
  );
}

function ToolReviewItem({ tool, draft }: { tool: ReviewedTool; draft: McpServerDraft }): JSX.Element {
  const { definition, before, status, enabled } = tool;
  const definitionJson = JSON.stringify(definition, null, 2);
  const escapedJson = revealHiddenCharacters(definitionJson);
  const changes = useMemo(() => before && diffDefinitions(before, definition), [before, definition]);
  return (
    <li>
      <label>
        <input
          type="checkbox"
          checked={enabled}
          onChange={({ currentTarget }) => draft.setToolsEnabled([tool], currentTarget.checked)}
        />
        <strong>{revealHiddenCharacters(definition.name)}</strong>
        {status === 'changed' && <StatusBadge tone="warn">changed</StatusBadge>}
        {status === 'new' && !draft.fields.value.isNew && <StatusBadge tone="accent">new</StatusBadge>}
        {escapedJson !== definitionJson && <StatusBadge tone="bad">hidden characters</StatusBadge>}
      </label>
      {definition.description && !changes?.some(({ label }) => label === 'description') && (
        <p>{revealHiddenCharacters(definition.description)}</p>
      )}
      {changes && <DomContent source={changes} build={renderChangeList} />}
      {status === 'changed' && (
        <small class="muted">
          {changes
            ? 'Turn it on to accept this change.'
            : 'It was different for a while, and is as you pinned it again.'}
        </small>
      )}
      <details>
        <summary>Full definition</summary>
        <pre>{escapedJson}</pre>
      </details>
    </li>
  );
}

function diffDefinitions(before: Record<string, unknown>, after: OutsideDefinition): ChangeDescription[] {
  const afterFields: Record<string, unknown> = after;
  const formatValue = (value: unknown = ''): string =>
    revealHiddenCharacters(typeof value === 'string' ? value : JSON.stringify(value, null, 2));
  return Object.keys({ ...before, ...afterFields })
    .filter((field) => toCanonicalJson(before[field]) !== toCanonicalJson(afterFields[field]))
    .map((label) => ({ label, before: formatValue(before[label]), after: formatValue(afterFields[label]) }));
}
