import { defineManifest, definePlugin, defineSyscall, OsError, type Plugin } from 'webgpu-os';
import * as z from 'zod';

const Units = z.strictObject({ units: z.int() });
const onProduct = {
  domains: ['application'],
  dataClasses: ['operator'],
  output: Units,
  targets: ({ sku }: { sku: string }) => [`product:${sku}`],
} as const;

export const count = defineSyscall({
  name: 'stock.count',
  summary: 'Count the units of one product.',
  input: z.strictObject({ sku: z.string() }),
  effect: 'read',
  risk: 'low',
  ...onProduct,
});

export const take = defineSyscall({
  name: 'stock.take',
  summary: 'Take units of one product out of stock.',
  input: z.strictObject({ sku: z.string(), units: z.int().positive() }),
  effect: 'durable',
  risk: 'medium',
  ...onProduct,
});

export const manifest = defineManifest({
  id: 'stock',
  title: 'Stock',
  domains: ['application'],
  dataClasses: ['operator'],
  provides: {
    syscalls: [count, take],
    faculties: [{ name: 'stock', targets: ['product:*'], allow: [count], ask: [take] }],
  },
});

export function stock(unitsBySku: Map<string, number>): Plugin {
  const getUnits = (sku: string): number => unitsBySku.get(sku) ?? 0;
  return definePlugin(manifest, (context) => {
    context.handle(count, { run: ({ sku }) => ({ units: getUnits(sku) }) });
    context.handle(take, {
      prepare: ({ sku, units }) => {
        const before = getUnits(sku);
        if (units > before) throw new OsError('conflict', `Only ${before} are in stock.`);
        const changes = [{ label: sku, before: String(before), after: String(before - units) }];
        // With the count in the payload, an approval does not outlast a change to it.
        return { summary: `Take ${units} of ${sku}`, changes, payload: { sku, units, before } };
      },
      run: ({ sku, units }) => {
        unitsBySku.set(sku, getUnits(sku) - units);
        return { units: getUnits(sku) };
      },
      readback: ({ units }, { sku }) => getUnits(sku) === units,
    });
  });
}
