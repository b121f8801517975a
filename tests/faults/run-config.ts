export const SEED = Number(process.env.SEED ?? 1);
export const IS_SOAK = Boolean(process.env.SOAK);

/** Returns `defaultValue` under `npm test`, and `soakValue` under `npm run soak`. */
export const selectByRunMode = (defaultValue, soakValue) => (IS_SOAK ? soakValue : defaultValue);

export const TEST_TIMEOUT_MS = selectByRunMode(180_000, 60 * 60_000);
