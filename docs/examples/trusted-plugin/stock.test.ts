import { expect, onTestFinished, test } from 'vitest';
import { bootForTest } from 'webgpu-os/testing';
import { count, stock, take } from './stock.ts';

test('an agent counts what it was granted, and takes only with approval', async () => {
  const os = await bootForTest({
    plugins: [stock(new Map([['tea', 12]]))],
    grants: [{ name: 'stock', targets: ['product:tea'] }],
    decide: async ({ summary }) => summary === 'Take 2 of tea',
  });
  onTestFinished(() => os.stop());

  expect(await os.agent.call(count, { sku: 'rice' })).toMatchObject({ error: { code: 'no-capability' } });
  expect(await os.agent.call(take, { sku: 'tea', units: 9 })).toMatchObject({ error: { code: 'denied' } });
  expect(await os.agent.call(take, { sku: 'tea', units: 2 })).toEqual({ ok: true, value: { units: 10 } });
  expect(os.asked[1]?.changes).toEqual([{ label: 'tea', before: '12', after: '10' }]);
});
