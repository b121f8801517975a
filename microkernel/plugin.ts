import type { Environment } from './environment.ts';
import type { Awaitable, Handler, Plan } from './handler.ts';
import type { Manifest, Token } from './manifest.ts';
import type { Client, FamilyMemberDeclaration, Syscall } from './syscall.ts';

/**
 * A plugin's entire interface to the kernel. Each method throws for anything that the manifest does not
 * declare.
 */
export interface PluginContext {
  /** The `name` passed to `boot`. It namespaces the host's stored data. */
  readonly hostName: string;
  readonly environment: Environment;
  readonly client: Client;
  /** Aborts when the system stops. */
  readonly signal: AbortSignal;
  resolve<Service>(token: Token<Service>): Service;
  /** For an optional service. Undefined if no plugin provides it. */
  find<Service>(token: Token<Service>): Service | undefined;
  /**
   * `create` runs once for each consumer, so a service can confine itself to that consumer's manifest. An instance
   * with `Symbol.dispose` is disposed when the system stops.
   */
  provide<Service>(token: Token<Service>, create: (consumer: Manifest) => Service): void;
  handle<Definition extends Syscall, TPlan extends Plan>(
    syscall: Definition,
    handler: Handler<Definition, TPlan>,
  ): void;
  /** Routes `syscall` before it has a handler. Its first call awaits `load`, which must call `handle` for it. */
  reserve(syscall: Syscall, load: () => Promise<unknown>): void;
  /** Adds a syscall to one of the manifest's families, until the returned function is called. */
  addMember<Family extends Syscall, TPlan extends Plan>(
    family: Family,
    member: FamilyMemberDeclaration,
    handler: Handler<Family, TPlan>,
  ): () => void;
  /** Cleanup callbacks run in reverse order, also when a later plugin fails to start. */
  onStop(cleanup: () => unknown): void;
}

export interface Plugin {
  readonly manifest: Manifest;
  readonly start: (context: PluginContext) => Awaitable<void>;
  /**
   * The authority that the plugin's options add, as predicates that follow its id. The audit lists and
   * compares them.
   */
  readonly configured?: readonly string[] | undefined;
}

export function definePlugin(manifest: Manifest, start: Plugin['start']): Plugin {
  return { manifest, start };
}
