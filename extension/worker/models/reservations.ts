// Buffer reservations for request bodies that arrive in chunks.
import type { Bytes } from '../../../lib/bytes/bytes.ts';
import { OsError } from '../../../microkernel/index.ts';
import {
  MAX_BODY_BYTES,
  MAX_BODY_CHARACTERS,
  MAX_CHUNKS,
  type BodySize,
} from '../../../plugins/browser-bridge/model-protocol.ts';
import type { ModelCall } from './calls.ts';
import {
  MAX_PENDING_REQUESTS,
  MAX_PENDING_REQUESTS_PER_SESSION,
  MAX_RESERVED_BYTES,
  MAX_RESERVED_BYTES_PER_SESSION,
  RESERVATION_TIMEOUT_MS,
} from './limits.ts';

interface Reservation {
  readonly size: BodySize;
  readonly body: Bytes;
  readonly received: BodySize;
  readonly expiryTimer: ReturnType<typeof setTimeout>;
}

const MAX_BYTES_PER_CHARACTER = 3;
const encoder = new TextEncoder();

/** A reservation is released on commit, or when its call ends for any reason. */
export class BodyReservations {
  readonly #reservationsByCall = new Map<ModelCall, Reservation>();

  reserve(call: ModelCall, size: BodySize): void {
    call.signal.throwIfAborted();
    if (this.#reservationsByCall.has(call))
      throw new OsError(
        'invalid-input',
        'This call already has a reservation; a call carries only one request.',
      );
    checkBodySize(size);
    const allReservations = [...this.#reservationsByCall];
    const sessionReservations = allReservations.filter(
      ([{ caller }]) => caller.session === call.caller.session,
    );
    checkCapacity(
      'This page',
      sessionReservations,
      size,
      MAX_PENDING_REQUESTS_PER_SESSION,
      MAX_RESERVED_BYTES_PER_SESSION,
    );
    checkCapacity('The extension', allReservations, size, MAX_PENDING_REQUESTS, MAX_RESERVED_BYTES);
    const expire = (): void =>
      call.end(
        new OsError(
          'stale',
          `The request did not arrive within ${RESERVATION_TIMEOUT_MS / 1000} seconds. Send it again.`,
        ),
      );
    this.#reservationsByCall.set(call, {
      size,
      body: new Uint8Array(size.bytes),
      received: { characters: 0, bytes: 0, chunks: 0 },
      expiryTimer: setTimeout(expire, RESERVATION_TIMEOUT_MS),
    });
    call.signal.addEventListener('abort', () => this.#release(call));
  }

  append(call: ModelCall, index: number, text: string): void {
    const { size, body, received } = this.#getReservation(call);
    if (index !== received.chunks)
      this.#fail(call, `Expected chunk index ${received.chunks}, received ${index}.`);
    if (!text.isWellFormed()) this.#fail(call, `Chunk ${index} contains an unpaired surrogate.`);
    if (index >= size.chunks || received.characters + text.length > size.characters)
      this.#fail(call, 'The request has more chunks or characters than it reserved.');
    const { read, written } = encoder.encodeInto(text, body.subarray(received.bytes));
    if (read < text.length) this.#fail(call, 'The request has more bytes than it reserved.');
    received.chunks++;
    received.characters += read;
    received.bytes += written;
  }

  commit(call: ModelCall): Bytes {
    const { size, body, received } = this.#getReservation(call);
    if (received.chunks < size.chunks || received.characters < size.characters || received.bytes < size.bytes)
      this.#fail(call, 'The request is shorter than it announced.');
    this.#release(call);
    return body;
  }

  #getReservation(call: ModelCall): Reservation {
    const reservation = this.#reservationsByCall.get(call);
    if (!reservation)
      throw new OsError(
        'invalid-input',
        'This call has no reservation: it was never made, or was already released.',
      );
    return reservation;
  }

  #fail(call: ModelCall, message: string): never {
    this.#release(call);
    throw new OsError('invalid-input', message);
  }

  #release(call: ModelCall): void {
    clearTimeout(this.#reservationsByCall.get(call)?.expiryTimer);
    this.#reservationsByCall.delete(call);
  }
}

function checkBodySize({ characters, bytes, chunks }: BodySize): void {
  const limits = [
    [characters, MAX_BODY_CHARACTERS, 'characters'],
    [bytes, MAX_BODY_BYTES, 'bytes'],
    [chunks, MAX_CHUNKS, 'chunks'],
  ] as const;
  for (const [count, maxCount, unit] of limits)
    if (count > maxCount)
      throw new OsError(
        'limit',
        `A request through the extension holds at most ${maxCount.toLocaleString('en')} ${unit}. Send less.`,
      );
  if (bytes < characters || bytes > characters * MAX_BYTES_PER_CHARACTER || chunks > characters)
    throw new OsError(
      'invalid-input',
      `Inconsistent size: bytes=${bytes}, characters=${characters}, chunks=${chunks}.`,
    );
}

function checkCapacity(
  scopeLabel: string,
  reservations: readonly (readonly [ModelCall, Reservation])[],
  requestedSize: BodySize,
  maxPending: number,
  maxBytes: number,
): void {
  if (reservations.length >= maxPending)
    throw new OsError(
      'limit',
      `${scopeLabel} already has ${maxPending} model requests pending. Try again shortly.`,
    );
  if (reservations.reduce((sum, [, { size }]) => sum + size.bytes, requestedSize.bytes) > maxBytes)
    throw new OsError(
      'limit',
      `${scopeLabel} has no capacity for another ${requestedSize.bytes} bytes of requests (limit: ${maxBytes}). Try again shortly.`,
    );
}
