/** Each output directory has this file, with the licence of every library that is bundled into it. */
export const LICENSES_FILENAME = 'THIRD-PARTY-LICENSES.md';
