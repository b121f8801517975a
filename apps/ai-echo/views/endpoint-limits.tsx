import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { FormField } from '../../../lib/ui/components.tsx';
import {
  DEFAULT_RUN_LIMITS,
  DEFAULT_IDLE_TIMEOUT_SECONDS,
  MAX_RUN_MINUTES,
  MIN_CONTEXT_TOKENS,
  PROVIDER_PRESETS,
} from '../../../plugins/models/contract.ts';
import type { EndpointDraft } from './endpoint-draft.ts';

const RUN_LIMIT_FIELDS = [
  { name: 'steps', label: 'Steps per run', max: undefined },
  { name: 'tokens', label: 'Tokens per run', max: undefined },
  { name: 'minutes', label: 'Minutes per run', max: MAX_RUN_MINUTES },
] as const;

const parseNumberInput = ({ value }: HTMLInputElement): number | undefined =>
  value === '' ? undefined : Number(value);

export function EndpointLimits({ draft }: { draft: EndpointDraft }): JSX.Element {
  const { provider, contextTokens, silenceSeconds, limits } = draft.fields.value;
  const detailsRef = useRef<HTMLDetailsElement>(null);
  // A browser cannot show a validation message for a field inside a closed `<details>`.
  const expandDetails = (): void => detailsRef.current?.setAttribute('open', '');
  return (
    <details ref={detailsRef} class="endpoint-limits">
      <summary>Context and limits</summary>
      <div class="field-grid">
        <FormField label="Context size" hint="In tokens. Older parts of a conversation are left out to fit.">
          <input
            type="number"
            min={MIN_CONTEXT_TOKENS}
            placeholder={String(PROVIDER_PRESETS[provider].contextTokens)}
            value={contextTokens ?? ''}
            onInvalid={expandDetails}
            onInput={({ currentTarget }) => draft.update({ contextTokens: parseNumberInput(currentTarget) })}
          />
        </FormField>
        <FormField
          label="Silence timeout"
          hint="In seconds. A server that sends nothing for this long has stalled."
        >
          <input
            type="number"
            min={1}
            placeholder={String(DEFAULT_IDLE_TIMEOUT_SECONDS)}
            value={silenceSeconds ?? ''}
            onInvalid={expandDetails}
            onInput={({ currentTarget }) => draft.update({ silenceSeconds: parseNumberInput(currentTarget) })}
          />
        </FormField>
        {RUN_LIMIT_FIELDS.map(({ name, label, max }) => (
          <FormField key={name} label={label}>
            <input
              type="number"
              min={1}
              max={max}
              placeholder={String(DEFAULT_RUN_LIMITS[name])}
              value={limits?.[name] ?? ''}
              onInvalid={expandDetails}
              onInput={({ currentTarget }) =>
                draft.update({ limits: { ...limits, [name]: parseNumberInput(currentTarget) } })
              }
            />
          </FormField>
        ))}
      </div>
    </details>
  );
}
