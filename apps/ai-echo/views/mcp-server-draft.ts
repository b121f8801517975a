import { signal } from '@preact/signals';
import { AsyncActionState } from '../../../lib/ui/async-action-state.ts';
import { unwrap, type Client } from '../../../microkernel/index.ts';
import {
  reviewServer,
  saveServer,
  ServerUrl,
  type OutsideServer,
  type ReviewedTool,
  type ServerDraft,
  type ServerReview,
} from '../../../plugins/mcp/contract.ts';

/**
 * State of the MCP server form. It saves exactly the displayed tool definitions, with the settings that
 * fetched them.
 */
export class McpServerDraft {
  readonly fields;
  readonly review = signal<ServerReview | undefined>(undefined);
  readonly reviewController = signal<AbortController | undefined>(undefined);
  readonly attempts = new AsyncActionState();
  readonly #operator: Client;

  constructor(operator: Client, server: OutsideServer | undefined) {
    this.#operator = operator;
    this.fields = signal<ServerDraft>({ name: server?.name ?? '', url: server?.url ?? '', isNew: !server });
  }

  update(fields: Partial<ServerDraft>): void {
    this.fields.value = { ...this.fields.value, ...fields };
    if ('name' in fields) return;
    this.cancelReview();
    this.review.value = undefined;
  }

  async loadReview(): Promise<void> {
    this.cancelReview();
    // Validated here, because the syscall's error message would be prefixed with the field name.
    const [urlIssue] = ServerUrl.safeParse(this.fields.value.url).error?.issues ?? [];
    this.attempts.error.value = urlIssue?.message;
    if (urlIssue) return;
    const { signal: abortSignal } = (this.reviewController.value = new AbortController());
    await this.attempts.run(async () => {
      const result = await this.#operator.call(reviewServer, this.fields.value, { signal: abortSignal });
      if (abortSignal.aborted) return;
      this.reviewController.value = undefined;
      this.review.value = unwrap(result);
    });
  }

  cancelReview(): void {
    this.reviewController.value?.abort();
    this.reviewController.value = undefined;
  }

  setToolsEnabled(selectedTools: readonly ReviewedTool[], enabled: boolean): void {
    const review = this.review.value;
    this.review.value = review && {
      ...review,
      tools: review.tools.map((tool) => (selectedTools.includes(tool) ? { ...tool, enabled } : tool)),
    };
  }

  save({ tools: reviewedTools }: ServerReview): Promise<boolean> {
    const tools = reviewedTools.map(({ definition, enabled }) => ({ definition, enabled }));
    return this.attempts.run(async () =>
      unwrap(await this.#operator.call(saveServer, { ...this.fields.value, tools })),
    );
  }
}
