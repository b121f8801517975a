import type { JSX } from 'preact';
import { pluralize } from '../../../lib/text/text.ts';
import { Notice, StatusBadge } from '../../../lib/ui/components.tsx';
import { ResolvedServices, type PluginContext } from '../../../microkernel/index.ts';
import { getAuditFlags, Journal } from '../../../plugins/tool-firewall/contract.ts';
import { computeUsage } from '../journal-queries.ts';
import { getDeclaredAuthority } from '../system.ts';
import { ManifestDetails, type AuthorityUsage } from './manifest-card.tsx';
import { useScan } from './use-scan.ts';

export function useAuthorityUsage(context: PluginContext): AuthorityUsage & { error: string | undefined } {
  const { value: usage, error } = useScan((signal) => computeUsage(context.resolve(Journal), signal), []);
  return {
    system: getDeclaredAuthority(context),
    usage,
    error,
    getResolvedServices: context.resolve(ResolvedServices),
  };
}

export function ManifestsView({ context }: { context: PluginContext }): JSX.Element {
  const authorityUsage = useAuthorityUsage(context);
  return (
    <>
      <p class="muted">What each plugin and app declares, beside the calls that the journal still holds.</p>
      {authorityUsage.error && <Notice tone="bad">{authorityUsage.error}</Notice>}
      <div>
        {authorityUsage.system.map((declared) => {
          const flagCount = getAuditFlags(declared, authorityUsage.system).length;
          return (
            <details key={declared.id} class="manifest" aria-label={declared.title}>
              <summary>
                <strong>{declared.title}</strong>
                <span class="muted spacer">{declared.kind}</span>
                {flagCount > 0 && <StatusBadge tone="warn">{pluralize(flagCount, 'flag')}</StatusBadge>}
              </summary>
              <ManifestDetails declared={declared} {...authorityUsage} />
            </details>
          );
        })}
      </div>
    </>
  );
}
