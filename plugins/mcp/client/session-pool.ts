import { OsError, type Call } from '../../../microkernel/index.ts';
import type { ToolListing } from './pins.ts';
import type { ServerConnection } from './servers.ts';
import type { McpSession } from './session.ts';

interface SessionListing {
  readonly session: McpSession;
  readonly listing: ToolListing;
}

/** Opens a new session and lists its tools. The SDK is large, so it is lazy-loaded here. */
export async function connectAndListTools(
  connection: ServerConnection,
  signal: AbortSignal,
): Promise<SessionListing> {
  const sessionModule = await import('./session.ts').catch((cause: unknown) => {
    throw new OsError('unavailable', 'The MCP client could not be loaded. Reload the page.', { cause });
  });
  const session = await sessionModule.McpSession.open(connection, signal);
  try {
    return { session, listing: await session.listTools(signal) };
  } catch (error) {
    void session.close();
    throw error;
  }
}

interface PooledSession extends ServerConnection {
  readonly serverName: string;
  readonly callerSignal: AbortSignal;
  readonly session: McpSession;
}

/** A server may keep state between calls, so each caller has its own session, which isolates that state. */
export class SessionPool {
  readonly #entries = new Set<PooledSession>();

  async listTools(
    serverName: string,
    connection: ServerConnection,
    { connection: callerSignal, signal }: Call,
  ): Promise<SessionListing> {
    const existing = [...this.#entries].find(
      (entry) =>
        entry.callerSignal === callerSignal &&
        entry.serverName === serverName &&
        entry.url === connection.url &&
        entry.token === connection.token,
    );
    if (existing) {
      try {
        return { session: existing.session, listing: await existing.session.listTools(signal) };
      } catch (error) {
        if (signal.aborted) throw error;
        // The session may have expired. No tool has been called yet, so reconnecting is safe.
        this.#closeEntry(existing);
      }
    }
    const result = await connectAndListTools(connection, signal);
    const entry: PooledSession = { ...connection, serverName, callerSignal, session: result.session };
    this.#entries.add(entry);
    if (callerSignal.aborted) this.#closeEntry(entry);
    else callerSignal.addEventListener('abort', () => this.#closeEntry(entry));
    return result;
  }

  retainServers(serverNames: readonly string[]): void {
    for (const entry of this.#entries) if (!serverNames.includes(entry.serverName)) this.#closeEntry(entry);
  }

  #closeEntry(entry: PooledSession): void {
    if (this.#entries.delete(entry)) void entry.session.close();
  }
}
