import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Button, FormField, Notice } from '../../../lib/ui/components.tsx';
import type { Client } from '../../../microkernel/index.ts';
import { MAX_SERVER_NAME_CHARACTERS, type OutsideServer } from '../../../plugins/mcp/contract.ts';
import { EndpointOutcome } from './endpoint-outcome.tsx';
import { McpServerDraft } from './mcp-server-draft.ts';
import { McpServerReview } from './mcp-server-review.tsx';

interface Props {
  readonly operator: Client;
  readonly server: OutsideServer | undefined;
  readonly onClose: () => void;
}

export function McpServerForm({ operator, server, onClose }: Props): JSX.Element {
  const [draft] = useState(() => new McpServerDraft(operator, server));
  const formRef = useRef<HTMLFormElement>(null);
  useEffect(() => {
    formRef.current?.querySelector<HTMLElement>('input:read-write')?.focus();
    if (!draft.fields.value.isNew) void draft.loadReview();
    return () => draft.cancelReview();
  }, [draft]);
  const { name, url, token, isNew } = draft.fields.value;
  const review = draft.review.value;
  const error = draft.attempts.error.value;
  const keepsToken = server?.hasToken && token === undefined;
  const submitForm = async (): Promise<void> => {
    if (!review) await draft.loadReview();
    else if (await draft.save(review)) onClose();
  };

  return (
    <form
      ref={formRef}
      class="endpoint-form"
      aria-label="MCP server"
      onSubmit={(event) => {
        event.preventDefault();
        void submitForm();
      }}
    >
      <div class="field-grid endpoint-place">
        <FormField label="Name">
          <input
            type="text"
            required
            readOnly={!isNew}
            maxLength={MAX_SERVER_NAME_CHARACTERS}
            spellcheck={false}
            placeholder="issue-tracker"
            value={name}
            onInput={({ currentTarget }) =>
              draft.update({ name: currentTarget.value.toLowerCase().replaceAll(/[^a-z0-9-]/g, '-') })
            }
          />
        </FormField>
        <FormField label="Server address">
          <input
            type="text"
            required
            spellcheck={false}
            placeholder="https://example.com/mcp"
            value={url}
            onInput={({ currentTarget }) => draft.update({ url: currentTarget.value })}
          />
        </FormField>
      </div>
      <div class="model-field">
        <FormField label="Access token">
          <input
            type="password"
            autocomplete="off"
            placeholder={keepsToken ? 'The saved token is kept' : 'Only if the server asks for one'}
            value={token ?? ''}
            onInput={({ currentTarget }) => draft.update({ token: currentTarget.value })}
          />
        </FormField>
        {keepsToken && <Button onClick={() => draft.update({ token: '' })}>Forget it</Button>}
      </div>
      {draft.reviewController.value && (
        <EndpointOutcome
          outcome={{ task: 'list', state: 'working', text: 'Reading its tools…' }}
          onStop={() => draft.cancelReview()}
        />
      )}
      {review && <McpServerReview review={review} draft={draft} />}
      {error && <Notice tone="bad">{error}</Notice>}
      <div class="row">
        <Button type="submit" variant="primary">
          {review ? 'Save server' : 'Read its tools'}
        </Button>
        <span class="spacer" />
        <Button variant="quiet" onClick={onClose}>
          Cancel
        </Button>
      </div>
    </form>
  );
}
