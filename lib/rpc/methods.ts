// A method table is an object of functions. Its type gives the caller each method's arguments and result.
type MethodTable = Readonly<Record<string, (...args: never[]) => unknown>>;

export type RpcRequest<Table extends MethodTable, Name extends keyof Table> = readonly [
  method: Name,
  ...args: Parameters<Table[Name]>,
];
export type RpcResult<Table extends MethodTable, Name extends keyof Table> = Awaited<ReturnType<Table[Name]>>;

/** The shape of the kernel's `Result`, so `unwrap` rethrows a failure with its code. */
type RpcResponse<Failure> =
  | { readonly ok: true; readonly value: unknown }
  | {
      readonly ok: false;
      readonly error: Failure | { readonly code: 'not-found'; readonly message: string };
    };

interface DispatchOptions<Name, Failure> {
  /** Decides what the peer may learn from a thrown error. */
  readonly toFailure: (error: unknown) => Failure;
  /** Validates a less trusted peer's arguments before the method runs. Throws to reject them. */
  readonly parseArguments?: (method: Name, args: unknown[]) => unknown[];
}

/** Calls an own method of `table`, synchronously. Never rejects. */
export async function dispatchRequest<Table extends MethodTable, Failure>(
  table: Table,
  [method, ...args]: readonly unknown[],
  { toFailure, parseArguments }: DispatchOptions<keyof Table, Failure>,
): Promise<RpcResponse<Failure>> {
  if (typeof method !== 'string' || !Object.hasOwn(table, method))
    return { ok: false, error: { code: 'not-found', message: '"method" is not a method of this channel.' } };
  try {
    return {
      ok: true,
      value: await table[method]?.(...((parseArguments?.(method, args) ?? args) as never[])),
    };
  } catch (error) {
    return { ok: false, error: toFailure(error) };
  }
}
