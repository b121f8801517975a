import { commands } from 'vitest/browser';

export const hasCorpus = CORPUS_DIRECTORY !== null;

export async function readCorpusFile(path) {
  return Uint8Array.from(
    atob(await commands.readFile(`${CORPUS_DIRECTORY}/${path}`, 'base64')),
    (character) => character.charCodeAt(0),
  );
}
