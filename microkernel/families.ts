import type { Connection } from './connection.ts';
import type { SyscallDispatcher } from './dispatcher.ts';
import { OsError } from './errors.ts';
import type { Handler } from './handler.ts';
import { isInFamily, type FamilyMember, type FamilyMemberDeclaration, type Syscall } from './syscall.ts';

/** Routes syscalls that are added while the system runs. */
export class SyscallFamilyRegistry {
  readonly #dispatcher: SyscallDispatcher;
  readonly #members = new Set<FamilyMember>();
  readonly #listeners = new Set<() => void>();

  constructor(dispatcher: SyscallDispatcher) {
    this.#dispatcher = dispatcher;
  }

  readonly all = (): FamilyMember[] => [...this.#members];

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  add(
    family: Syscall,
    declaration: FamilyMemberDeclaration,
    handler: Handler,
    owner: Connection,
  ): () => void {
    // Copies only these fields, so that a declaration cannot exceed the authority in the audited manifest.
    const { name, wireName, summary, inputSchema, targets } = declaration;
    if (!isInFamily(name, family) || !isInFamily(wireName, family))
      throw new OsError('invalid-input', `"${name}" is not a name in the family "${family.name}".`);
    const syscall: FamilyMember = Object.freeze({
      ...family,
      name,
      wireName,
      summary,
      inputSchema,
      targets,
      isFamily: false,
    });
    const removeRoute = this.#dispatcher.addRoute({ syscall, handler, owner });
    this.#members.add(syscall);
    this.#notify();
    return () => {
      if (!this.#members.delete(syscall)) return;
      removeRoute();
      this.#notify();
    };
  }

  #notify(): void {
    for (const listener of this.#listeners) listener();
  }
}
