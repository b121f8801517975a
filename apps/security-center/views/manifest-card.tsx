import type { ComponentChildren, JSX } from 'preact';
import { pluralize } from '../../../lib/text/text.ts';
import { Notice, StatusBadge } from '../../../lib/ui/components.tsx';
import { getAuditFlags, type DeclaredAuthority } from '../../../plugins/tool-firewall/contract.ts';
import type { CallUsage } from '../journal-queries.ts';
import { getPrincipalKey } from '../system.ts';

export interface AuthorityUsage {
  readonly system: readonly DeclaredAuthority[];
  /** Undefined while the journal is being read. */
  readonly usage: CallUsage | undefined;
  readonly getResolvedServices: (id: string) => ReadonlySet<string>;
}

/** One manifest's declared authority, with its recorded usage. */
export function ManifestDetails({
  declared,
  system,
  usage,
  getResolvedServices,
}: AuthorityUsage & { declared: DeclaredAuthority }): JSX.Element {
  const { id, kind, domains, dataClasses, trees, provides, uses } = declared;
  const usageByTool = usage?.get(getPrincipalKey(declared));
  const countCalls = (tool: string, isFamily: boolean): number =>
    [...(usage?.values() ?? [])]
      .flatMap((tools) => [...tools])
      .reduce(
        (sum, [name, { callCount }]) =>
          sum + (name === tool || (isFamily && name.startsWith(`${tool}.`)) ? callCount : 0),
        0,
      );
  const renderCallCount = (count = 0): JSX.Element | undefined =>
    usage && (
      <StatusBadge tone={count > 0 ? 'good' : 'neutral'}>
        {count > 0 ? pluralize(count, 'call') : 'Not used'}
      </StatusBadge>
    );
  const flags = getAuditFlags(declared, system);
  return (
    <div class="stack">
      <dl class="agent-facts">
        {[
          ['Id', id],
          ['Domains', domains.join(', ')],
          ['Data', dataClasses.join(', ')],
          ['Owns', trees.join(', ')],
        ].map(
          ([term, value]) =>
            value && (
              <div key={term}>
                <dt>{term}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      {flags.length > 0 && (
        <Notice tone="warn">
          {flags.map((flag) => (
            <span key={flag}>{flag}</span>
          ))}
        </Notice>
      )}
      <DetailList title="Refused, as outside its manifest">
        {[...(usageByTool ?? [])].flatMap(([tool, { refusedCount }]) =>
          refusedCount > 0 ? (
            <DetailRow key={tool} name={tool}>
              <StatusBadge tone="bad">{pluralize(refusedCount, 'attempt')}</StatusBadge>
            </DetailRow>
          ) : (
            []
          ),
        )}
      </DetailList>
      <DetailList title="Uses">
        {[
          ...uses.syscalls.map(({ syscall, targets }, index) => (
            <DetailRow key={index} name={syscall} note={targets.join(', ')}>
              {renderCallCount(usageByTool?.get(syscall)?.callCount)}
            </DetailRow>
          )),
          ...uses.services.map(({ name }) => (
            <DetailRow key={name} name={name} note="service">
              {kind !== 'sandboxed' && (
                <StatusBadge tone={getResolvedServices(id).has(name) ? 'good' : 'neutral'}>
                  {getResolvedServices(id).has(name) ? 'Used' : 'Not used'} in this tab
                </StatusBadge>
              )}
            </DetailRow>
          )),
        ]}
      </DetailList>
      <DetailList title="Provides">
        {[
          ...provides.syscalls.map(({ name, effect, risk, operatorOnly, isFamily }) => (
            <DetailRow
              key={name}
              name={name}
              note={`${effect}, ${risk} risk${operatorOnly ? ', only for you' : ''}`}
            >
              {renderCallCount(countCalls(name, isFamily))}
            </DetailRow>
          )),
          ...provides.faculties.map(({ name, targets }) => (
            <DetailRow key={`faculty ${name}`} name={name} note={`Faculty on ${targets.join(', ')}`} />
          )),
          ...provides.services.map((name) => <DetailRow key={name} name={name} note="service" />),
        ]}
      </DetailList>
    </div>
  );
}

export function DetailList({
  title,
  children,
}: {
  title: string;
  children: JSX.Element[];
}): JSX.Element | null {
  if (children.length === 0) return null;
  return (
    <div>
      <h3>{title}</h3>
      <ul class="security-list" aria-label={title}>
        {children}
      </ul>
    </div>
  );
}

export function DetailRow({
  name,
  note,
  children,
}: {
  name: string;
  note?: string;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <li>
      <div>
        <strong>{name}</strong> <span class="muted">{note}</span>
      </div>
      {children}
    </li>
  );
}
