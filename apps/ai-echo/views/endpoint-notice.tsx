import type { JSX } from 'preact';
import { Button, Notice } from '../../../lib/ui/components.tsx';
import { isLocalOnly } from '../../../microkernel/index.ts';
import type { ConversationController } from '../echo.ts';

/** Prompts the operator to choose a model if endpoints exist but the open conversation has none. */
export function EndpointNotice({
  echo,
  openSettings,
}: {
  echo: ConversationController;
  openSettings: () => void;
}): JSX.Element | null {
  const endpoints = echo.endpoints.value;
  if (echo.endpoint.value || endpoints.length === 0) return null;
  const chat = echo.chat.value;
  const { endpointId = chat.defaultPin.value?.endpointId, dataClass } = chat.conversation.value;
  const changedEndpoint = endpoints.find((endpoint) => endpoint.endpointId === endpointId);
  const cause = changedEndpoint
    ? `This conversation’s model has changed. ${changedEndpoint.model} is a ${changedEndpoint.locality} model, at ${new URL(changedEndpoint.baseUrl).host}.`
    : `This conversation${endpointId ? '’s model was removed' : ' has no model yet'}.`;
  return (
    <Notice tone="warn">
      <span>{cause} Nothing is sent until you choose one.</span>
      <div class="row">
        {changedEndpoint && (changedEndpoint.locality === 'local' || !isLocalOnly(dataClass)) && (
          <Button onClick={() => echo.selectEndpoint(changedEndpoint)}>Use {changedEndpoint.model}</Button>
        )}
        <Button onClick={openSettings}>Choose a model</Button>
      </div>
    </Notice>
  );
}
