import type { JSX } from 'preact';
import { useId, useState } from 'preact/hooks';
import { Button, FormField, Notice } from '../../../lib/ui/components.tsx';
import { useSubscription } from '../../../lib/ui/hooks.ts';
import {
  Catalog,
  DATA_CLASSES,
  Operator,
  type DataClass,
  type SyscallOutput,
  type PluginContext,
  type Result,
} from '../../../microkernel/index.ts';
import { explain, Oversight } from '../../../plugins/tool-firewall/contract.ts';
import { PageSection, DecisionPill } from './components.tsx';

type ExplainResult = Result<SyscallOutput<typeof explain>>;

export function PolicyExplanationForm({ context }: { context: PluginContext }): JSX.Element {
  const oversight = context.resolve(Oversight);
  const agents = useSubscription(oversight.subscribe, () => oversight.agents());
  const providers = context.resolve(Catalog).filter(({ provides }) => provides.syscalls.length > 0);
  const agentListId = useId();
  const [query, setQuery] = useState({
    agent: agents[0]?.id ?? '',
    tool: '',
    target: '',
    dataClass: 'operator' as DataClass,
  });
  const [request, setRequest] = useState<{ cacheKey: string; response?: ExplainResult }>();
  // A response is displayed only while all of its inputs are unchanged.
  const cacheKey = JSON.stringify([query, agents, oversight.policies().storedHash, oversight.stopped()]);
  const bindField = (name: keyof typeof query): { value: string; onInput: (event: Event) => void } => ({
    value: query[name],
    onInput: ({ currentTarget }) => {
      const { value } = currentTarget as HTMLInputElement | HTMLSelectElement;
      setQuery((previous) => ({ ...previous, [name]: value }));
    },
  });
  const requestExplanation = async (): Promise<void> => {
    const { agent, tool, target, dataClass } = query;
    setRequest({ cacheKey });
    const input = { agent: agent.trim(), tool, targets: [target.trim()].filter(Boolean), dataClass };
    setRequest({ cacheKey, response: await context.resolve(Operator).call(explain, input) });
  };

  return (
    <PageSection title="Explain" note="How a call would be decided now, under the saved rules.">
      <form
        class="explain-form"
        onSubmit={(event) => {
          event.preventDefault();
          void requestExplanation();
        }}
      >
        <FormField label="Agent">
          <input
            type="text"
            required
            spellcheck={false}
            list={agentListId}
            placeholder="ai-echo"
            {...bindField('agent')}
          />
        </FormField>
        <datalist id={agentListId}>
          {agents.map(({ id }) => (
            <option key={id} value={id} />
          ))}
        </datalist>
        <FormField label="Tool">
          <select required {...bindField('tool')}>
            <option value="">Choose a tool</option>
            {providers.map(({ id, title, provides }) => (
              <optgroup key={id} label={title}>
                {provides.syscalls.map(({ name }) => (
                  <option key={name}>{name}</option>
                ))}
              </optgroup>
            ))}
          </select>
        </FormField>
        <FormField label="Target">
          <input
            type="text"
            spellcheck={false}
            placeholder="app:os.dashboard, or a path"
            {...bindField('target')}
          />
        </FormField>
        <FormField label="Data class">
          <select {...bindField('dataClass')}>
            {DATA_CLASSES.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </FormField>
        <Button type="submit">Explain</Button>
      </form>
      {request?.cacheKey === cacheKey && <Explanation response={request.response} />}
    </PageSection>
  );
}

function Explanation({ response }: { response: ExplainResult | undefined }): JSX.Element {
  if (!response) return <p class="muted">Loading…</p>;
  if (!response.ok) return <Notice tone="bad">{response.error.message}</Notice>;
  const { decision, basis, connected } = response.value;
  return (
    <div class="security-card" role="status">
      <p>
        <DecisionPill decision={decision} /> {basis}
      </p>
      {!connected && (
        <p class="muted">
          That agent is not connected, so it was taken to be remote and to hold every Faculty.
        </p>
      )}
    </div>
  );
}
