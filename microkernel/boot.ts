import type { Principal } from './authority.ts';
import type { SyscallRoute } from './call-path.ts';
import { Connection } from './connection.ts';
import { ServiceContainerRegistry } from './containers.ts';
import { SyscallDispatcher } from './dispatcher.ts';
import { systemEnvironment, type Environment } from './environment.ts';
import { getErrorMessage, OsError } from './errors.ts';
import { SyscallFamilyRegistry } from './families.ts';
import type { Handler } from './handler.ts';
import { defineManifest, type Manifest, type Token } from './manifest.ts';
import type { Plugin } from './plugin.ts';
import { rejectUnknownOptions } from './schema.ts';
import {
  AgentConnections,
  Catalog,
  KERNEL_SERVICES,
  FamilyMemberRegistry,
  Operator,
  ResolvedServices,
  Supervision,
} from './services.ts';
import { createBootError, computeStartOrder } from './start-order.ts';
import type { Syscall } from './syscall.ts';

export interface BootOptions {
  /** Namespaces this host's stored data from other hosts on the same origin. */
  readonly name: string;
  /** In any order. */
  readonly plugins: readonly Plugin[];
  readonly environment?: Partial<Environment>;
}

export interface Os {
  readonly service: <Service>(token: Token<Service>) => Service;
  /** Undefined if no plugin provides it. */
  readonly find: <Service>(token: Token<Service>) => Service | undefined;
  readonly stop: () => Promise<void>;
}

export async function boot({ name, plugins, environment, ...unknownOptions }: BootOptions): Promise<Os> {
  rejectUnknownOptions('boot', unknownOptions);
  if (typeof name !== 'string' || name === '') throw new OsError('invalid-input', 'boot() needs a name.');
  const manifests = getOrderedManifests(plugins);
  const kernel = new Kernel(name, manifests, { ...systemEnvironment, ...environment });
  const getStartIndex = (plugin: Plugin): number => manifests.indexOf(plugin.manifest);
  for (const plugin of plugins.toSorted((first, second) => getStartIndex(first) - getStartIndex(second))) {
    try {
      await kernel.start(plugin);
    } catch (cause) {
      await kernel.stop();
      const code = cause instanceof OsError ? cause.code : 'failed';
      throw new OsError(code, `Plugin "${plugin.manifest.id}" could not start: ${getErrorMessage(cause)}`, {
        cause,
      });
    }
  }
  const resolveService = kernel.containers.createResolver(createHostManifest(manifests));
  return {
    service: resolveService,
    find: (token) => (kernel.containers.has(token) ? resolveService(token) : undefined),
    stop: () => kernel.stop(),
  };
}

/** Runs the static validation, which starts no plugin, and returns the manifests in start order. */
export function getOrderedManifests(plugins: readonly Plugin[]): Manifest[] {
  requirePlugins('plugins', plugins);
  return computeStartOrder(plugins.map(({ manifest }) => manifest));
}

export function requirePlugins(field: string, plugins: readonly Plugin[]): void {
  if (!Array.isArray(plugins)) throw new OsError('invalid-input', `${field} must be an array.`);
  const invalidIndex = plugins.findIndex((plugin?: Partial<Plugin>) => !plugin?.manifest);
  if (invalidIndex !== -1)
    throw new OsError(
      'invalid-input',
      `${field}[${invalidIndex}] is not a plugin. Call each factory, as in storage().`,
    );
}

/** The page that boots the kernel chose its plugins, so it may resolve every service. It owns no files. */
function createHostManifest(manifests: readonly Manifest[]): Manifest {
  const services = [...KERNEL_SERVICES, ...manifests.flatMap(({ provides }) => provides.services)];
  return defineManifest({ id: 'host', title: 'Host page', domains: [], dataClasses: [], uses: { services } });
}

class Kernel {
  readonly containers = new ServiceContainerRegistry();
  readonly #hostName: string;
  readonly #environment: Environment;
  readonly #dispatcher: SyscallDispatcher;
  readonly #families: SyscallFamilyRegistry;
  readonly #connections = new Set<Connection>();
  readonly #cleanupCallbacks: (() => unknown)[] = [];
  #stopPromise: Promise<void> | undefined;

  constructor(hostName: string, manifests: readonly Manifest[], environment: Environment) {
    this.#hostName = hostName;
    this.#environment = environment;
    this.#dispatcher = new SyscallDispatcher(environment);
    const families = (this.#families = new SyscallFamilyRegistry(this.#dispatcher));
    const operator = this.#connect({ kind: 'operator', id: 'operator', title: 'You' });
    const connectAgent = (agent: Omit<Principal, 'kind'>): Connection =>
      this.#connect({ ...agent, kind: 'agent' });
    this.containers.provide(Catalog, () => manifests);
    this.containers.provide(ResolvedServices, () => this.containers.getResolvedServices);
    this.containers.provide(FamilyMemberRegistry, () => ({
      all: families.all,
      subscribe: families.subscribe,
    }));
    this.containers.provide(Operator, () => operator.client);
    this.containers.provide(Supervision, () => this.#dispatcher.supervisors);
    this.containers.provide(AgentConnections, () => connectAgent);
  }

  async start({ manifest, start }: Plugin): Promise<void> {
    const owner = this.#connect({ kind: manifest.kind, id: manifest.id, title: manifest.title });
    for (const { syscall, targets } of manifest.uses.syscalls) {
      owner.capabilities.grant({ syscall: syscall.name, targets });
    }
    const unprovided = new Set<Syscall | Token<unknown>>([
      ...manifest.provides.syscalls.filter(({ isFamily }) => !isFamily),
      ...manifest.provides.services,
    ]);
    const markProvided = (declaration: Syscall | Token<unknown>): void => {
      if (!unprovided.delete(declaration))
        throw createBootError(manifest, `provides "${declaration.name}" twice or without declaring it`);
    };
    const requireReadback = ({ name, effect }: Syscall, handler: Handler): void => {
      if ((effect === 'screen' || effect === 'durable') && !handler.readback)
        throw createBootError(manifest, `gives ${name} no readback`);
    };
    const reservedRoutes = new Map<Syscall, SyscallRoute>();
    const addRoute = (route: SyscallRoute): void => {
      markProvided(route.syscall);
      this.#cleanupCallbacks.push(this.#dispatcher.addRoute(route));
    };
    const resolve = this.containers.createResolver(manifest);
    await start({
      hostName: this.#hostName,
      environment: this.#environment,
      client: owner.client,
      signal: owner.signal,
      resolve,
      find: (token) => (this.containers.has(token) ? resolve(token) : undefined),
      provide: (token, create) => {
        markProvided(token);
        this.containers.provide(token, create);
      },
      handle: (syscall, handler) => {
        requireReadback(syscall, handler);
        const reservedRoute = reservedRoutes.get(syscall);
        if (reservedRoute) reservedRoute.handler = handler;
        else addRoute({ syscall, handler, owner });
      },
      reserve: (syscall, load) => {
        const route = { syscall, handler: undefined, load, owner };
        addRoute(route);
        reservedRoutes.set(syscall, route);
      },
      addMember: (family, member, handler) => {
        if (!family.isFamily || !manifest.provides.syscalls.includes(family))
          throw createBootError(manifest, `does not declare the family "${family.name}"`);
        requireReadback(family, handler);
        return this.#families.add(family, member, handler, owner);
      },
      onStop: (cleanup) => this.#cleanupCallbacks.push(cleanup),
    });
    const [missing] = unprovided;
    if (missing) throw createBootError(manifest, `declares "${missing.name}" but did not provide it`);
  }

  stop(): Promise<void> {
    return (this.#stopPromise ??= this.#shutDown());
  }

  async #shutDown(): Promise<void> {
    for (const connection of this.#connections) connection.close();
    await this.#dispatcher.drain();
    for (const cleanup of this.#cleanupCallbacks.splice(0).toReversed()) {
      try {
        await cleanup();
      } catch (error) {
        this.#environment.report(error);
      }
    }
    await this.containers.dispose().catch(this.#environment.report);
  }

  #connect(principal: Principal): Connection {
    if (this.#stopPromise) throw new OsError('unavailable', 'The system has stopped.');
    const connection = new Connection(principal, this.#dispatcher, this.#environment.now);
    this.#connections.add(connection);
    connection.signal.addEventListener('abort', () => this.#connections.delete(connection));
    return connection;
  }
}
