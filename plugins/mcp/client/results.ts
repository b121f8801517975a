import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { redactKey } from '../../../lib/secrets/redact-key.ts';
import { isRecord } from '../../../lib/json/objects.ts';
import { parseStoredJson } from '../../../lib/json/stored-json.ts';
import { truncate, pluralize } from '../../../lib/text/text.ts';
import { toCanonicalJson, OsError, type SyscallOutput } from '../../../microkernel/index.ts';
import type { outsideTool } from './contract.ts';
import {
  MAX_ERROR_CHARACTERS,
  MAX_JSON_DEPTH,
  MAX_OMISSION_MESSAGE_CHARACTERS,
  MAX_OMISSION_MESSAGES,
  MAX_RESULT_CHARACTERS,
} from './limits.ts';

/**
 * Redacts `token` in a server's JSON, and replaces what cannot be hashed or stored: lone surrogates,
 * infinities, and nesting beyond `MAX_JSON_DEPTH`.
 */
export function sanitizeJson<Value>(value: Value, token: string | undefined): Value {
  const sanitizeText = (text: string): string => redactKey(text, token).toWellFormed();
  const sanitizeNode = (node: unknown, depth: number): unknown => {
    if (typeof node === 'string') return sanitizeText(node);
    if (depth > MAX_JSON_DEPTH || node === Infinity || node === -Infinity) return null;
    if (Array.isArray(node)) return node.map((item) => sanitizeNode(item, depth + 1));
    if (!isRecord(node)) return node;
    return Object.fromEntries(
      Object.entries(node).map(([name, field]) => [sanitizeText(name), sanitizeNode(field, depth + 1)]),
    );
  };
  return sanitizeNode(value, 0) as Value;
}

/** Throws if the tool reports an error. */
export function toToolOutput({
  content,
  structuredContent,
  isError,
}: CallToolResult): SyscallOutput<typeof outsideTool> {
  const json = structuredContent === undefined ? undefined : toCanonicalJson(structuredContent);
  const texts = content.flatMap((block) => getBlockText(block) ?? []);
  if (isError) {
    const errorText = texts.join('\n') || json || 'no reason was given';
    throw new OsError('failed', `The tool reported an error: ${truncate(errorText, MAX_ERROR_CHARACTERS)}`);
  }
  // Servers repeat structured content as text, for clients that read only that.
  const distinctTexts = json === undefined ? texts : texts.filter((text) => !isEquivalentJson(text, json));
  const isJsonWithinLimit = json !== undefined && json.length <= MAX_RESULT_CHARACTERS / 2;
  const text = [...distinctTexts, ...(json === undefined || isJsonWithinLimit ? [] : [json])].join('\n');
  const maxTextLength = MAX_RESULT_CHARACTERS - (isJsonWithinLimit ? json.length : 0);
  const notes = content.filter((block) => getBlockText(block) === undefined).map(describeOmittedBlock);
  const omitted = notes
    .slice(0, MAX_OMISSION_MESSAGES)
    .map((note) => truncate(note, MAX_OMISSION_MESSAGE_CHARACTERS));
  if (notes.length > MAX_OMISSION_MESSAGES)
    omitted.push(`${notes.length - MAX_OMISSION_MESSAGES} more that are not text`);
  if (text.length > maxTextLength)
    omitted.push(`the last ${pluralize(text.length - maxTextLength + 1, 'character')}; ask for less`);
  return {
    ...(text !== '' && { text: truncate(text, maxTextLength) }),
    ...(isJsonWithinLimit && { data: structuredContent }),
    ...(omitted.length > 0 && { omitted }),
  };
}

function isEquivalentJson(text: string, json: string): boolean {
  const parsed = parseStoredJson(z.unknown(), text);
  return parsed !== undefined && toCanonicalJson(sanitizeJson(parsed, undefined)) === json;
}

function getBlockText(block: ContentBlock): string | undefined {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link')
    return [`Link: ${block.name} <${block.uri}>`, block.description].filter(Boolean).join(' ');
  if (block.type === 'resource' && 'text' in block.resource)
    return `<${block.resource.uri}>\n${block.resource.text}`;
  return undefined;
}

function describeOmittedBlock(block: ContentBlock): string {
  const subject = block.type === 'resource' ? `the file <${block.resource.uri}>` : block.type;
  const { mimeType = 'unknown type' } =
    block.type === 'resource' ? block.resource : 'mimeType' in block ? block : {};
  return `${subject} (${mimeType}), which is not text`;
}
