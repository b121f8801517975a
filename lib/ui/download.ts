import { createElement } from './element.ts';

const REVOKE_DELAY_MS = 60_000;

export function downloadFile(name: string, type: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type }));
  createElement('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), REVOKE_DELAY_MS);
}

/** Sanitises `title` into a file name that every operating system accepts. */
export function toFileName(title: string, extension: string): string {
  const stem = title.replaceAll(/[\p{Cc}/\\:*?"<>|\s]+/gu, ' ').replaceAll(/^[. ]+|[. ]+$/g, '');
  return `${stem.slice(0, 100).toWellFormed() || 'download'}${extension}`;
}
