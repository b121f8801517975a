// The lite build has no eval fallback, so it loads under a strict CSP.
import 'reflect-metadata/lite';
import { container as globalContainer, Lifecycle, type DependencyContainer } from 'tsyringe';
import { OsError } from './errors.ts';
import type { Manifest, Token } from './manifest.ts';

type ServiceFactory = (consumer: Manifest) => unknown;

/** tsyringe disposes only what it constructs from a class, so each service instance is held by one. */
class ServiceHolder {
  readonly service: unknown;

  constructor(service: unknown) {
    this.service = service;
  }

  dispose(): void {
    (this.service as Partial<Disposable> | undefined)?.[Symbol.dispose]?.();
  }
}

/**
 * Dependency injection. A tsyringe child falls back to its parent, so the global container stays empty and each
 * consumer has a sibling container, which holds only what that consumer declares.
 */
export class ServiceContainerRegistry {
  readonly #factories = new Map<string, ServiceFactory>();
  readonly #consumers = new Map<string, { container: DependencyContainer; resolvedNames: Set<string> }>();

  readonly getResolvedServices = (id: string): ReadonlySet<string> =>
    this.#consumers.get(id)?.resolvedNames ?? new Set();

  provide(token: Token<unknown>, create: ServiceFactory): void {
    this.#factories.set(token.name, create);
  }

  has(token: Token<unknown>): boolean {
    return this.#factories.has(token.name);
  }

  createResolver(consumer: Manifest): <Service>(token: Token<Service>) => Service {
    const container = globalContainer.createChildContainer();
    const resolvedNames = new Set<string>();
    const factories = this.#factories;
    this.#consumers.set(consumer.id, { container, resolvedNames });
    for (const { name } of [...consumer.uses.services, ...consumer.uses.optional]) {
      class ConsumerService extends ServiceHolder {
        constructor() {
          super(factories.get(name)?.(consumer));
          resolvedNames.add(name);
        }
      }
      container.register(name, ConsumerService, { lifecycle: Lifecycle.ContainerScoped });
    }
    return <Service>(token: Token<Service>): Service => {
      if (!this.has(token)) throw new OsError('unavailable', `No running plugin provides "${token.name}".`);
      if (!container.isRegistered(token.name))
        throw new OsError('no-capability', `The manifest of "${consumer.id}" does not use "${token.name}".`);
      return container.resolve<ServiceHolder>(token.name).service as Service;
    };
  }

  /** Disposes every service instance, in the reverse of the consumers' start order. */
  async dispose(): Promise<void> {
    this.#factories.clear();
    for (const { container } of [...this.#consumers.values()].toReversed()) await container.dispose();
  }
}
