// Tool results, manifests and error messages contain third-party text, which must not control the terminal.
import { escapeHiddenCharactersInJson, revealHiddenCharacters } from '../../lib/text/text.ts';

export function printText(text: string): void {
  console.log(revealHiddenCharacters(text));
}

export function printJson(json: string): void {
  console.log(escapeHiddenCharactersInJson(json));
}

export function printError(message: string): void {
  console.error(revealHiddenCharacters(message));
}
