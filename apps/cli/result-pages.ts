import { randomUUID } from 'node:crypto';
import { measureJsonBytes, sliceJsonPage } from '../../lib/json/json-page.ts';
import { isObject } from '../../lib/json/objects.ts';
import { WAIT_TOOL, type McpToolResult } from '../../plugins/mcp/contract.ts';
import type { ResultLimits } from './client-profiles.ts';
import { MAX_CACHED_RESULTS } from './limits.ts';

/** Reserved in each page for the handle and the instruction. */
const PAGE_FOOTER_BYTES = 300;

/**
 * Clients silently truncate a long result, so one above the client's limit is paginated through the `wait`
 * tool.
 */
export class ResultPaginator {
  /** The text of each paged result, by id. */
  readonly #texts = new Map<string, string>();

  getFirstPage(result: McpToolResult, { maxBytes, limitsStructuredContent }: ResultLimits): McpToolResult {
    const text = result.content.map((part) => part.text).join('\n');
    const structuredBytes = limitsStructuredContent
      ? Buffer.byteLength(JSON.stringify(result.structuredContent))
      : 0;
    if (Math.max(measureJsonBytes(text), structuredBytes) <= maxBytes) return result;
    const resultId = randomUUID().slice(0, 8);
    const [oldestId = ''] = this.#texts.set(resultId, text).keys();
    if (this.#texts.size > MAX_CACHED_RESULTS) this.#texts.delete(oldestId);
    const { content, structuredContent } = createPage(resultId, text, 0, maxBytes);
    return { ...result, content, ...(limitsStructuredContent && { structuredContent }) };
  }

  /** Undefined unless the call requests a page of a result that is still cached. */
  findPage(tool: string, input: unknown, { maxBytes }: ResultLimits): McpToolResult | undefined {
    if (tool !== WAIT_TOOL.name || !isObject(input) || typeof input.handle !== 'string') return undefined;
    const [, resultId = '', offset] = /^page-(\w+)-(\d+)$/.exec(input.handle) ?? [];
    const text = this.#texts.get(resultId);
    return text === undefined ? undefined : createPage(resultId, text, Number(offset), maxBytes);
  }
}

function createPage(resultId: string, text: string, offset: number, maxBytes: number): McpToolResult {
  const { content, next } = sliceJsonPage(text, offset, maxBytes - PAGE_FOOTER_BYTES);
  if (next === undefined)
    return { content: [{ type: 'text', text: content }], structuredContent: { text: content } };
  const handle = `page-${resultId}-${next}`;
  const message = `${text.length - next} more characters follow. For the next page, call wait with {"handle":"${handle}"}.`;
  return {
    content: [{ type: 'text', text: `${content}\n[${message}]` }],
    structuredContent: { text: content, handle, message },
  };
}
