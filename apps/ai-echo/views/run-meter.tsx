import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { UsageMetric, RunUsage } from '../model/meter.ts';

const compactFormat = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const formatCount = (value: number): string => compactFormat.format(value);
const formatDuration = (durationMs: number): string => {
  const seconds = Math.floor(durationMs / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
};

export function RunUsageMeter({ meter }: { meter: RunUsage }): JSX.Element {
  const { steps, tokens, elapsedMs, timerStartedAt, context, trimmed, retry, waitNotice } = meter;
  const [, forceRender] = useState(0);
  useEffect(() => {
    const timer = timerStartedAt === undefined ? undefined : setInterval(() => forceRender(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [timerStartedAt]);
  const timeGauge = { ...elapsedMs, used: elapsedMs.used + Date.now() - (timerStartedAt ?? Date.now()) };
  return (
    <div class="run-meter" role="group" aria-label="This run" data-live-patch-lock>
      <GaugeView name="Steps" gauge={steps} format={String} />
      <GaugeView name="Tokens" gauge={tokens} format={formatCount} />
      <GaugeView name="Time" gauge={timeGauge} format={formatDuration} />
      <GaugeView name="Context" gauge={context} format={formatCount} />
      {waitNotice && <p role="status">{waitNotice}</p>}
      {retry && (
        <p role="status">
          {retry.cause} Trying again in {Math.max(1, Math.ceil((retry.at - Date.now()) / 1000))} s.
        </p>
      )}
      {trimmed && !retry && <p>Older parts of the conversation were left out, to fit the model’s context.</p>}
    </div>
  );
}

function GaugeView({
  name,
  gauge: { used, limit },
  format,
}: {
  name: string;
  gauge: UsageMetric;
  format: (value: number) => string;
}): JSX.Element {
  return (
    <div>
      <span>
        <span>{name}</span> <b>{format(used)}</b>/{format(limit)}
      </span>
      <meter aria-label={name} value={used} max={limit} high={limit * 0.8} optimum={0} />
    </div>
  );
}
