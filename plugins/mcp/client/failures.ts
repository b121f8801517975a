import {
  ProtocolError,
  ProtocolErrorCode,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
} from '@modelcontextprotocol/client';
import { diagnoseFetchFailure } from '../../../lib/network/cross-origin.ts';
import { redactKey } from '../../../lib/secrets/redact-key.ts';
import { LOCAL_NETWORK_PERMISSION_HINT } from '../../../lib/network/local-network.ts';
import { truncate } from '../../../lib/text/text.ts';
import { getErrorMessage, OsError } from '../../../microkernel/index.ts';
import { MAX_ERROR_CHARACTERS, MAX_RESPONSE_BYTES } from './limits.ts';
import type { ServerConnection } from './servers.ts';
import { RESPONSE_LOST_CODE, NetworkError } from './transport.ts';

const NOT_MCP_MESSAGE =
  'It is not a Streamable HTTP MCP endpoint. Check the address, which often ends in /mcp.';

/**
 * For a failure before any tool was called. The SDK's error is not set as `cause`, because it may contain the
 * token.
 */
export async function createConnectionError(
  error: unknown,
  connection: ServerConnection,
  signal: AbortSignal,
): Promise<OsError> {
  const cause = getRootCause(error);
  const reason =
    cause instanceof NetworkError
      ? await describeNetworkError(cause, connection, signal)
      : describeFailure(cause, connection);
  if (signal.aborted) return new OsError('cancelled', 'The request was stopped.');
  return new OsError('unavailable', `${new URL(connection.url).host} cannot be used. ${reason}`);
}

/** For a failure after the call was sent. Only an explicit rejection proves that the tool did not run. */
export function createCallError(error: unknown, connection: ServerConnection, signal: AbortSignal): OsError {
  const { host } = new URL(connection.url);
  const isErrorResponse = error instanceof ProtocolError && error.code !== RESPONSE_LOST_CODE;
  if (isErrorResponse) {
    const code = error.code === Number(ProtocolErrorCode.InvalidParams) ? 'invalid-input' : 'failed';
    return new OsError(code, `${host} answered with an error: ${formatErrorMessage(error, connection)}`);
  }
  const wasRejected =
    (error instanceof SdkHttpError && error.status < 500) ||
    (error instanceof OsError && error.code === 'unavailable');
  if (wasRejected)
    return new OsError('unavailable', `${host} refused the call. ${describeFailure(error, connection)}`);
  if (hasCode(error, SdkErrorCode.UnsupportedResultType))
    return new OsError(
      'failed',
      'The tool asked for more input or another round, which this client does not give.',
    );
  const reason = signal.aborted
    ? 'It was stopped.'
    : describeFailure(error, connection, 'Its answer could not be read.');
  return new OsError(
    'outcome-unknown',
    `The call was sent to ${host}, and may have run. ${reason} Look before you retry.`,
  );
}

function describeFailure(error: unknown, connection: ServerConnection, fallback = NOT_MCP_MESSAGE): string {
  if (error instanceof OsError) return error.message;
  if (error instanceof SdkHttpError) return describeHttpError(error, connection);
  if (error instanceof ProtocolError)
    return error.code === RESPONSE_LOST_CODE
      ? `Its answer broke off, or passed ${MAX_RESPONSE_BYTES / 2 ** 20} MB.`
      : `It answered with an error: ${formatErrorMessage(error, connection)}`;
  if (error instanceof NetworkError || hasCode(error, SdkErrorCode.ConnectionClosed))
    return 'The connection broke.';
  if (hasCode(error, SdkErrorCode.RequestTimeout)) return 'It did not answer in time.';
  if (hasCode(error, SdkErrorCode.InvalidResult, SdkErrorCode.ListPaginationExceeded))
    return `Its answer is not valid MCP: ${formatErrorMessage(error, connection)}`;
  return fallback;
}

function describeHttpError(error: SdkHttpError, connection: ServerConnection): string {
  const { status } = error;
  if (status === 403)
    return `It denied access (HTTP 403). Check the token, and that it accepts ${location.origin}.`;
  if (status === 429) return 'It has had too many requests (HTTP 429). Try again later.';
  if (status >= 500) return `It has a fault of its own (HTTP ${status}).`;
  const mentionsSession = /session|not initiali[sz]ed/i.test(error.message);
  if (mentionsSession && status === 404) return 'It has ended the session. A new call starts another.';
  if (mentionsSession)
    return 'It keeps sessions, so its CORS settings must expose the Mcp-Session-Id header.';
  return status === 404 || status === 405
    ? NOT_MCP_MESSAGE
    : `It answered HTTP ${status}: ${formatErrorMessage(error, connection)}`;
}

async function describeNetworkError(
  { headerNames }: NetworkError,
  { url }: ServerConnection,
  signal: AbortSignal,
): Promise<string> {
  // A CORS preflight sends only header names, so the probe does not need their values.
  const diagnosis = await diagnoseFetchFailure(
    url,
    Object.fromEntries(headerNames.map((name) => [name, 'probe'])),
    signal,
  );
  if (diagnosis === 'blocked') return `The browser blocked it. ${LOCAL_NETWORK_PERMISSION_HINT}`;
  if (diagnosis === 'down') return 'It does not answer. Check that it is running, and the address.';
  if (diagnosis === 'dropped') return 'It dropped the connection, or answered without CORS headers.';
  return (
    `The browser blocked it (CORS). It must allow the origin ${location.origin} and the headers Content-Type, ` +
    'Authorization, Mcp-Protocol-Version, Mcp-Session-Id, Mcp-Method and Mcp-Name, and expose Mcp-Session-Id.'
  );
}

function getRootCause(error: unknown): unknown {
  return error instanceof SdkError && error.cause ? getRootCause(error.cause) : error;
}

function hasCode(error: unknown, ...codes: SdkErrorCode[]): boolean {
  return error instanceof SdkError && codes.includes(error.code);
}

function formatErrorMessage(error: unknown, { token }: ServerConnection): string {
  return truncate(redactKey(getErrorMessage(error), token), MAX_ERROR_CHARACTERS);
}
