import * as z from 'zod';
import {
  DATA_CLASSES,
  DOMAINS,
  EFFECTS,
  RISKS,
  Supervision,
  toCanonicalJson,
} from '../../../microkernel/index.ts';
import {
  describeAuthorityGrowth,
  formatRule,
  getAuditFlags,
  PolicyDocument,
  type DeclaredAuthority,
} from '../../../plugins/tool-firewall/contract.ts';

const Names = z.array(z.string()).readonly();
const scopeFields = {
  domains: z.array(z.enum(DOMAINS)).readonly(),
  dataClasses: z.array(z.enum(DATA_CLASSES)).readonly(),
};

export const DeclaredAuthoritySchema = z.strictObject({
  id: z.string().min(1),
  kind: z.enum(['plugin', 'app', 'sandboxed']),
  title: z.string().min(1),
  ...scopeFields,
  trees: Names,
  provides: z.strictObject({
    syscalls: z
      .array(
        z.strictObject({
          name: z.string(),
          ...scopeFields,
          effect: z.enum(EFFECTS),
          risk: z.enum(RISKS),
          operatorOnly: z.boolean(),
          alwaysAsks: z.boolean(),
          isFamily: z.boolean(),
        }),
      )
      .readonly(),
    services: Names,
    faculties: z
      .array(
        z.strictObject({ name: z.string(), targets: Names, allow: Names, ask: Names, unlisted: z.boolean() }),
      )
      .readonly(),
  }),
  uses: z.strictObject({
    syscalls: z.array(z.strictObject({ syscall: z.string(), targets: Names })).readonly(),
    services: z.array(z.strictObject({ name: z.string(), power: z.string().optional() })).readonly(),
  }),
}) satisfies z.ZodType<DeclaredAuthority>;

export const AuditReport = z.strictObject({
  format: z.literal('webgpu-os-authority'),
  version: z.literal(1),
  plugins: z.array(DeclaredAuthoritySchema.extend({ flags: Names })),
  /** Authority added by the plugins' options. */
  configured: Names,
  /** The integrator's policy. */
  policy: PolicyDocument,
});
export type AuditReport = z.infer<typeof AuditReport>;

/** The output is sorted, so the order of plugins in a config does not affect it. */
export function createAuditReport({
  declared: system,
  configured,
  policy,
}: {
  declared: readonly DeclaredAuthority[];
  configured: readonly string[];
  policy: PolicyDocument;
}): AuditReport {
  const plugins = system
    .toSorted((first, second) => (first.id < second.id ? -1 : 1))
    .map((declared) => ({ ...declared, flags: getAuditFlags(declared, system) }));
  return { format: 'webgpu-os-authority', version: 1, plugins, configured: configured.toSorted(), policy };
}

const usesSupervision = (declared: DeclaredAuthority | undefined): boolean =>
  declared?.uses.services.some(({ name }) => name === Supervision.name) ?? false;

export function findAddedAuthority(baseline: AuditReport, current: AuditReport): string[] {
  const [previousPolicy, currentPolicy] = [baseline.policy, current.policy];
  const findMissing = <Item>(list: readonly Item[] = [], items: readonly Item[] = []): Item[] =>
    items.filter((item) => !list.some((other) => toCanonicalJson(other) === toCanonicalJson(item)));
  return [
    ...current.plugins.flatMap((declared) =>
      describeAuthorityGrowth(
        baseline.plugins.find(({ id }) => id === declared.id),
        declared,
      ).map((line) => `${declared.id} ${line}`),
    ),
    ...baseline.plugins.flatMap((declared) =>
      usesSupervision(declared) && !usesSupervision(current.plugins.find(({ id }) => id === declared.id))
        ? `${declared.id} no longer supervises calls, so any gate of its own is gone`
        : [],
    ),
    ...findMissing(baseline.configured, current.configured),
    ...findMissing(previousPolicy.rules, currentPolicy.rules).flatMap((rule) =>
      rule.decision === 'allow' ? `policy gained the rule: ${formatRule(rule)}` : [],
    ),
    ...findMissing(currentPolicy.rules, previousPolicy.rules).flatMap((rule) =>
      rule.decision === 'allow' ? [] : `policy lost the rule: ${formatRule(rule)}`,
    ),
    ...findMissing(currentPolicy.limits, previousPolicy.limits).map(
      (limit) => `policy lost the limit: ${JSON.stringify(limit)}`,
    ),
    // Adding or removing a quota can raise it: the value may be above or below the default that it overrides.
    ...findMissing(previousPolicy.quotas, currentPolicy.quotas).map(
      (quota) => `policy gained the quota: ${JSON.stringify(quota)}`,
    ),
    ...findMissing(currentPolicy.quotas, previousPolicy.quotas).map(
      (quota) => `policy lost the quota: ${JSON.stringify(quota)}`,
    ),
  ];
}
