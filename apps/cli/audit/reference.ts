import * as z from 'zod';
import type { Manifest, Syscall } from '../../../microkernel/index.ts';
import { toDeclaredSyscall } from '../../../plugins/tool-firewall/contract.ts';
import { formatDataClasses, getSyscallFlagLabels } from './sections.ts';
import { escapeMarkdown, formatMarkdownTable } from './tables.ts';

type Schema = z.core.JSONSchema.JSONSchema;

/** Top-level fields only: `agent.tools()` has the whole schema. */
function describeFields(schema: z.ZodType, io: 'input' | 'output'): string[] {
  const { properties, required = [] } = z.toJSONSchema(schema, { io, unrepresentable: 'any' });
  if (!properties) return ['any JSON'];
  return Object.entries(properties).map(
    ([name, field]) => `${name}${required.includes(name) ? '' : '?'}: ${describeType(field)}`,
  );
}

function describeType(field: Schema | boolean | (Schema | boolean)[] | undefined): string {
  if (typeof field !== 'object' || Array.isArray(field)) return 'any';
  const values = field.enum ?? ('const' in field ? [field.const] : undefined);
  const options =
    values?.map((value) => JSON.stringify(value)) ?? (field.anyOf ?? field.oneOf)?.map(describeType);
  if (options) return [...new Set(options)].join(' or ');
  return field.type === 'array' ? `list of ${describeType(field.items)}` : String(field.type ?? 'any');
}

function createSyscallRow(syscall: Syscall, { provides }: Manifest): (string | string[])[] {
  const { name, wireName, summary, effect, risk, domains, input, output } = syscall;
  const faculties = provides.faculties.flatMap(({ name: faculty, allow, ask }) =>
    allow.includes(syscall) ? `${faculty} allows it` : ask.includes(syscall) ? `${faculty} asks` : [],
  );
  const authority = [
    `${effect}, ${risk} risk`,
    `domains: ${domains.join(', ')}`,
    `data: ${formatDataClasses(syscall)}`,
  ];
  return [
    wireName === name.replaceAll('.', '_') ? name : [name, `(${wireName})`],
    summary,
    describeFields(input, 'input'),
    describeFields(output, 'output'),
    [...authority, ...getSyscallFlagLabels(toDeclaredSyscall(syscall)), ...faculties],
  ];
}

export function renderReference(manifests: readonly Manifest[]): string {
  const columns = ['Syscall', 'Does', 'Input', 'Output', 'Authority'];
  const sections = manifests
    .filter(({ provides }) => provides.syscalls.length > 0)
    .toSorted((first, second) => (first.title < second.title ? -1 : 1))
    .map((manifest) => {
      const rows = manifest.provides.syscalls.map((syscall) => createSyscallRow(syscall, manifest));
      return `## ${escapeMarkdown(manifest.title)}\n\n${formatMarkdownTable({ columns, rows })}\n`;
    });
  const introduction =
    'Written by `webgpu-os audit --reference`, from the declarations that the kernel enforces. `?` marks an optional field. A\n' +
    'model sees each name with underscores for its dots, or as given in brackets.\n';
  return ['# Syscalls\n', introduction, ...sections].join('\n');
}
