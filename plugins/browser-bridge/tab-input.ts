import * as z from 'zod';

export const TabInput = z.strictObject({
  surfaceId: z.string().regex(/^browser:\d{1,12}$/, 'expected a tab’s surfaceId, as browser_tabs gives'),
});

export const getTabTargets = ({ surfaceId }: { surfaceId: string }): string[] => [surfaceId];
