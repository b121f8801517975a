import type { JSX } from 'preact';
import { Button, Notice } from '../../../lib/ui/components.tsx';
import type { ConversationController } from '../echo.ts';

/** Reports what was made private together with the open conversation, or derived from it. */
export function PrivacyNotice({
  echo: { chat, propagator },
}: {
  echo: ConversationController;
}): JSX.Element | null {
  const { id } = chat.value;
  const report = propagator.reports.value.get(id);
  if (!report) return null;
  return (
    <Notice tone="neutral">
      <span>{report.message}</span>
      {report.outputNames.length > 0 && (
        <ul class="private-outputs" aria-label="Made private" tabIndex={0}>
          {report.outputNames.map((name, index) => (
            <li key={index}>{name}</li>
          ))}
        </ul>
      )}
      <Button onClick={() => propagator.setReport(id, undefined)}>Dismiss</Button>
    </Notice>
  );
}
