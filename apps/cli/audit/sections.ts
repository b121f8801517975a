import { DATA_CLASSES } from '../../../microkernel/index.ts';
import {
  formatRule,
  type DeclaredAuthority,
  type DeclaredSyscall,
} from '../../../plugins/tool-firewall/contract.ts';
import type { AuditReport } from './report.ts';
import type { ReportSection } from './tables.ts';

export function formatDataClasses({ dataClasses }: Pick<DeclaredAuthority, 'dataClasses'>): string {
  return DATA_CLASSES.every((dataClass) => dataClasses.includes(dataClass)) ? 'all' : dataClasses.join(', ');
}

export function getSyscallFlagLabels({ operatorOnly, alwaysAsks, isFamily }: DeclaredSyscall): string[] {
  return [operatorOnly && 'operator only', alwaysAsks && 'always asks', isFamily && 'a family'].flatMap(
    (note) => note || [],
  );
}

export function createSections({ plugins, configured, policy }: AuditReport): ReportSection[] {
  return [
    {
      title: 'Plugins and apps',
      columns: ['Id', 'Kind', 'Domains', 'Data', 'Owns'],
      rows: plugins.map((plugin) => [
        plugin.id,
        plugin.kind,
        plugin.domains.join(', '),
        formatDataClasses(plugin),
        plugin.trees,
      ]),
    },
    {
      title: 'Syscalls',
      columns: ['Syscall', 'Owner', 'Effect', 'Risk', 'Domains', 'Data', 'Notes'],
      rows: plugins.flatMap(({ id, provides }) =>
        provides.syscalls.map((syscall) => [
          syscall.name,
          id,
          syscall.effect,
          syscall.risk,
          syscall.domains.join(', '),
          formatDataClasses(syscall),
          getSyscallFlagLabels(syscall),
        ]),
      ),
    },
    {
      title: 'Uses',
      columns: ['Id', 'Services', 'Syscalls'],
      rows: plugins.map(({ id, uses }) => [
        id,
        uses.services.map(({ name }) => name),
        uses.syscalls.map(({ syscall, targets }) => `${syscall} on ${targets.join(', ')}`),
      ]),
    },
    {
      title: 'Faculties',
      columns: ['Faculty', 'Targets', 'Allowed', 'Asks'],
      rows: plugins.flatMap(({ provides }) =>
        provides.faculties.map(({ name, targets, allow, ask }) => [name, targets, allow, ask]),
      ),
    },
    { title: 'Options', columns: ['What they add'], rows: configured.map((line) => [line]) },
    {
      title: 'The integrator’s policy',
      columns: ['Entry', 'Says'],
      rows: [
        ...policy.rules.map((rule, index) => [`rule ${index + 1}`, formatRule(rule)]),
        ...(policy.limits ?? []).map((limit) => ['limit', JSON.stringify(limit)]),
        ...(policy.quotas ?? []).map((quota) => ['quota', JSON.stringify(quota)]),
      ],
    },
    {
      title: 'Flags',
      columns: ['Id', 'Look twice at'],
      rows: plugins.flatMap(({ id, flags }) => (flags.length > 0 ? [[id, flags]] : [])),
    },
  ];
}
