import { useSignal } from '@preact/signals';
import { Check, CircleHelp, LoaderCircle, Unlink, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { truncate } from '../../../lib/text/text.ts';
import { StatusBadge, type ColorVariant } from '../../../lib/ui/components.tsx';
import { formatTimestamp } from '../../../lib/ui/format.ts';
import type { Decision } from '../../../microkernel/index.ts';
import { rollback, type Receipt } from '../../../plugins/live-patch/contract.ts';
import { getCreatedReference } from '../artifact-references.ts';
import { MAX_TOOL_CALL_DETAIL_CHARACTERS } from '../limits.ts';
import type { ToolCall } from '../records.ts';
import { getToolTitle } from '../tool-titles.ts';

const DECISION_LABELS: Record<Decision, string> = {
  approved: 'You approved it.',
  allowance: 'An allowance of yours covered it.',
  allowed: 'It was allowed without asking.',
  trusted: 'It was your own action.',
  denied: 'It was denied.',
  refused: 'It ended before any decision.',
};

export function ToolCallList({ calls, live }: { calls: readonly ToolCall[]; live: boolean }): JSX.Element {
  const runningIndex = live ? calls.findIndex(({ result }) => !result) : -1;
  return (
    // Locked: the items report decisions, which no agent may restyle, and quote content from other surfaces.
    <ul class="tool-calls" aria-label="Tool calls" data-live-patch-lock>
      {calls.map((call, index) => (
        <ToolCallItem key={index} call={call} live={live} isRunning={index === runningIndex} />
      ))}
    </ul>
  );
}

function ToolCallItem({
  call,
  live,
  isRunning,
}: {
  call: ToolCall;
  live: boolean;
  isRunning: boolean;
}): JSX.Element {
  const wasOpened = useSignal(false);
  const { tool, input, result, detached } = call;
  const Icon = detached ? Unlink : result ? (result.ok ? Check : X) : live ? LoaderCircle : CircleHelp;
  const [tone, status] = getCallStatus(call, live) ?? [];
  const { path, surfaceId, title } = (input ?? {}) as Record<string, unknown>;
  const subject = [title, path, surfaceId].find((field) => typeof field === 'string');
  return (
    <li>
      <details onToggle={() => (wasOpened.value = true)}>
        <summary data-state={isRunning ? 'running' : result?.ok && !detached ? 'done' : undefined}>
          <Icon size={14} />
          <span>{getToolTitle(tool)}</span>
          {subject && <span class="truncated call-subject">{subject}</span>}
          {tone && <StatusBadge tone={tone}>{status}</StatusBadge>}
        </summary>
        {wasOpened.value && <CallDetails call={call} />}
      </details>
    </li>
  );
}

function getCallStatus(
  { tool, result, decision, detached }: ToolCall,
  live: boolean,
): [ColorVariant, string] | undefined {
  if (detached) return ['neutral', 'detached'];
  if (!result) return live ? undefined : ['warn', 'interrupted'];
  if (result.ok)
    return decision === 'approved'
      ? ['good', 'approved']
      : decision === 'allowance'
        ? ['neutral', 'allowance']
        : undefined;
  const { code } = result.error;
  return code === 'denied' ? ['neutral', tool.endsWith('commit') ? 'undone' : code] : ['warn', code];
}

function CallDetails({ call }: { call: ToolCall }): JSX.Element {
  const { tool, input, result, decision, basis, detached } = call;
  if (detached)
    return (
      <p class="call-details">
        It concerned an artifact that is not in this workspace, or data that is more private than this
        conversation.
      </p>
    );
  // Only this kernel's own results count as receipts.
  const reference = decision && getCreatedReference(call);
  const receipts = decision ? getReceipts(call) : [];
  return (
    <div class="call-details">
      {result && (
        <p>{decision ? `${DECISION_LABELS[decision]} ${basis ?? ''}` : 'It was not decided here.'}</p>
      )}
      {result && !result.ok && <p>{result.error.message}</p>}
      {receipts.map(({ receiptId, surfaceId, at }) => (
        <p key={receiptId}>
          Receipt <code>{receiptId}</code> for {surfaceId}, {formatTimestamp(at)}
        </p>
      ))}
      {reference && (
        <p>
          Revision {reference.revision}, with the hash <code>{reference.contentHash.slice(0, 16)}</code>
        </p>
      )}
      <pre tabIndex={0}>
        {truncate(JSON.stringify({ tool, input, result }, null, 2), MAX_TOOL_CALL_DETAIL_CHARACTERS)}
      </pre>
    </div>
  );
}

function getReceipts({ tool, result }: ToolCall): Receipt[] {
  const { receipt, cascaded = [] } =
    (/^live[._]/.test(tool) && result?.ok && rollback.output.safeParse(result.value).data) || {};
  return receipt ? [...cascaded, receipt] : [];
}
