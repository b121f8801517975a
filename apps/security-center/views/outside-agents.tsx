import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { AsyncActionState } from '../../../lib/ui/async-action-state.ts';
import { Notice, StatusBadge } from '../../../lib/ui/components.tsx';
import { unwrap, type Client } from '../../../microkernel/index.ts';
import { setWebMcp, type OutsideAgentStatus } from '../../../plugins/mcp/contract.ts';

const RELAY_NOTES: Record<OutsideAgentStatus['relay'], string> = {
  connected:
    'Each client asks you to pair on its first call. One that can also move your mouse could answer its own cards.',
  reconnecting: 'The server has stopped. A client starts it again.',
  'not joined': 'They need the desktop to be served by that command, which this page was not.',
};

/** Connection status and settings for external agents: MCP clients and WebMCP. */
export function ExternalAgentsCard({
  access,
  operator,
}: {
  access: OutsideAgentStatus;
  operator: Client;
}): JSX.Element {
  const [actionState] = useState(() => new AsyncActionState());
  const { relay, webMcp } = access;
  const error = actionState.error.value ?? access.loadError;
  return (
    <section class="security-card stack" aria-label="Outside agents">
      <h2>Outside agents</h2>
      {error && <Notice tone="bad">{error}</Notice>}
      <ul class="security-list">
        <li>
          <div>
            <strong>MCP clients and shell scripts</strong>
            <p class="muted">
              They connect with <code>webgpu-os mcp</code> or <code>webgpu-os call</code>.{' '}
              {RELAY_NOTES[relay]}
            </p>
          </div>
          <StatusBadge tone={relay === 'connected' ? 'good' : 'neutral'}>
            {relay === 'connected' ? 'Ready' : 'Off'}
          </StatusBadge>
        </li>
        <li>
          <div>
            <strong>The browser’s own agent (WebMCP)</strong>
            <p class="muted">
              {webMcp === 'unsupported'
                ? 'This browser does not have WebMCP.'
                : 'It gets the same tools, with the same approvals.'}
            </p>
          </div>
          <button
            type="button"
            class="switch"
            role="switch"
            aria-label="WebMCP"
            aria-checked={webMcp === 'on'}
            disabled={webMcp === 'unsupported'}
            onClick={() =>
              void actionState.run(() => operator.call(setWebMcp, { on: webMcp !== 'on' }).then(unwrap))
            }
          />
        </li>
      </ul>
    </section>
  );
}
