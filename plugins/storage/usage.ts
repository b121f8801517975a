import { OsError, type Quota } from '../../microkernel/index.ts';
import type { WriteOperation } from './backend.ts';
import type { UsageCounts } from './connection.ts';
import type { StorageEntry } from './records.ts';

const NO_USAGE: UsageCounts = { bytes: 0, files: 0 };

export function sumUsage(entries: readonly StorageEntry[]): UsageCounts {
  return {
    files: entries.length,
    bytes: entries.reduce((sum, entry) => sum + (entry.kind === 'file' ? entry.size : 0), 0),
  };
}

/** Throws `limit` if `total` exceeds `quota` in a field that has increased since `previous`. */
export function requireWithinQuota(total: UsageCounts, quota: Quota, previous = NO_USAGE): void {
  const field = (['bytes', 'files'] as const).find(
    (name) => total[name] > quota[name] && total[name] > previous[name],
  );
  if (field === undefined) return;
  throw new OsError(
    'limit',
    `Your quota is ${quota[field].toLocaleString('en')} ${field}, and this call would take you to ${total[field].toLocaleString('en')}. ` +
      `The operator can delete your earlier work for good, or raise "${field}" under "quotas" in the policy.`,
  );
}

/**
 * The new totals of the agents whose entries a transaction replaces or writes. Throws `limit` if one exceeds
 * its quota.
 */
export async function computeUsage(
  {
    replaced,
    written,
    writes,
  }: {
    replaced: readonly StorageEntry[];
    written: readonly StorageEntry[];
    writes: readonly WriteOperation[];
  },
  readUsage: (author: string) => Promise<UsageCounts | undefined>,
): Promise<Map<string, UsageCounts>> {
  const [freed, added] = [
    Map.groupBy(replaced, ({ author }) => author),
    Map.groupBy(written, ({ author }) => author),
  ];
  const totals = new Map<string, UsageCounts>();
  for (const author of new Set([...freed.keys(), ...added.keys()])) {
    if (!author?.startsWith('agent:')) continue;
    const previous = (await readUsage(author)) ?? NO_USAGE;
    const [freedUsage, addedUsage] = [sumUsage(freed.get(author) ?? []), sumUsage(added.get(author) ?? [])];
    const total = {
      bytes: previous.bytes - freedUsage.bytes + addedUsage.bytes,
      files: previous.files - freedUsage.files + addedUsage.files,
    };
    const quota = writes.find(
      (write) => write.quota && ('file' in write ? write.file : write)?.author === author,
    )?.quota;
    if (quota) requireWithinQuota(total, quota, previous);
    totals.set(author, total);
  }
  return totals;
}
