import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

/** Real pages and test vectors, kept outside the project. Tests that need them are skipped without them. */
export const CORPUS_DIRECTORY = process.env.CORPUS ?? resolve(import.meta.dirname, '../../../shared/corpus');
export const hasCorpus = existsSync(CORPUS_DIRECTORY);
