import * as z from 'zod';
import { MAX_SOURCE_CHARACTERS, truncateSource } from '../../lib/text/untrusted-source.ts';
import {
  DATA_CLASSES,
  describeIssues,
  formatPrincipal,
  LOCALITIES,
  isLocalOnly,
  OsError,
  createTypedClient,
  type Connection,
  type DataClass,
  type Environment,
  type Faculty,
  type Grant,
  type Locality,
  type FamilyMember,
  type Principal,
  type Syscall,
} from '../../microkernel/index.ts';
import type { Agent, AgentDetails, AgentOptions } from './contract.ts';
import type { DenialCache } from './denials.ts';
import type { AgentContext } from './evaluate-policy.ts';
import { AgentId } from './policy.ts';
import { listTools } from './tool-schema.ts';
import { includesSyscall, type ToolCatalog } from './tool-catalog.ts';

const ScopedFaculty = z.strictObject({
  name: z.string(),
  targets: z.array(z.string().min(1)).optional(),
  expiresAt: z.number().optional(),
  only: z.array(z.string()).optional(),
});
type ScopedFaculty = z.output<typeof ScopedFaculty>;

const AgentOptionsSchema = z.strictObject({
  id: AgentId,
  title: z.string().min(1).max(80).optional(),
  faculties: z.array(z.union([z.string().transform((name): ScopedFaculty => ({ name })), ScopedFaculty])),
  locality: z.enum(LOCALITIES).default('remote'),
  dataClass: z.enum(DATA_CLASSES).default('public'),
  untrusted: z.string().min(1).max(MAX_SOURCE_CHARACTERS).optional(),
  scope: AgentId.optional(),
});

interface GrantedFaculty {
  readonly faculty: Faculty;
  readonly targets: readonly string[];
  readonly expiresAt: number | undefined;
  readonly only: readonly string[] | undefined;
  readonly grants: readonly Grant[];
}

/**
 * The state of one connected agent: the capabilities from its Faculties, and the labels of the data that it
 * has received.
 */
export class AgentState implements AgentContext {
  readonly connection: Connection;
  readonly locality: Locality;
  dataClass: DataClass;
  untrusted: string | undefined;
  readonly author: string;
  /** The targets whose content a local agent has read, in case their class is raised later. */
  readonly readTargets = new Set<string>();
  readonly #environment: Environment;
  #grantedFaculties: readonly GrantedFaculty[] = [];

  constructor(
    connection: Connection,
    { locality, dataClass, untrusted, scope }: z.output<typeof AgentOptionsSchema>,
    environment: Environment,
  ) {
    this.connection = connection;
    this.locality = locality;
    this.dataClass = dataClass;
    this.untrusted = untrusted;
    this.author = formatPrincipal(connection.principal) + (scope === undefined ? '' : `/${scope}`);
    this.#environment = environment;
  }

  grantFaculty(faculty: Faculty, { targets: scope, expiresAt, only }: ScopedFaculty): void {
    const { connection } = this;
    const targets = scope ?? faculty.targets;
    const grants = [...faculty.allow, ...faculty.ask]
      .filter(({ name }) => only?.includes(name) ?? true)
      .map(({ name }) => connection.capabilities.grant({ syscall: name, targets, expiresAt }));
    this.#grantedFaculties = [...this.#grantedFaculties, { faculty, targets, expiresAt, only, grants }];
    if (expiresAt === undefined) return;
    const cancelTimer = this.#environment.after(expiresAt - this.#environment.now(), () =>
      connection.recheckPermissions(),
    );
    connection.signal.addEventListener('abort', cancelTimer);
  }

  revoke(faculty: Faculty): void {
    const revoked = this.#grantedFaculties.filter((granted) => granted.faculty === faculty);
    this.#grantedFaculties = this.#grantedFaculties.filter((granted) => granted.faculty !== faculty);
    for (const grant of revoked.flatMap(({ grants }) => grants)) grant.revoke();
  }

  allows(syscall: Syscall): boolean {
    return this.#grantedFaculties.some(({ faculty }) => includesSyscall(faculty.allow, syscall));
  }

  get faculties(): Faculty[] {
    return this.#grantedFaculties.map(({ faculty }) => faculty);
  }

  getDetails(deniedRequestCount: number): AgentDetails {
    const { id, title } = this.connection.principal;
    const faculties = this.#grantedFaculties.map(({ faculty: { name }, targets, expiresAt, only }) => ({
      name,
      targets,
      expiresAt,
      only,
    }));
    return {
      id,
      title,
      locality: this.locality,
      dataClass: this.dataClass,
      untrusted: this.untrusted,
      faculties,
      deniedRequestCount,
    };
  }
}

export interface RegistryOptions {
  readonly toolCatalog: ToolCatalog;
  readonly getMembers: () => readonly FamilyMember[];
  readonly environment: Environment;
  readonly denials: DenialCache;
  readonly openConnection: (agent: Omit<Principal, 'kind'>) => Connection;
  /** Whether policy denies every use of the syscall. It is then not offered as a tool. */
  readonly isAlwaysDenied: (principal: Principal, syscall: Syscall) => boolean;
  readonly onChange: () => void;
}

export class AgentRegistry {
  readonly #options: RegistryOptions;
  /** A call can outlive its connection, and its result must still be checked. */
  readonly #states = new WeakMap<Principal, AgentState>();
  readonly #connected = new Map<string, AgentState>();

  constructor(options: RegistryOptions) {
    this.#options = options;
  }

  get connected(): ReadonlyMap<string, AgentState> {
    return this.#connected;
  }

  getState(principal: Principal): AgentState | undefined {
    return this.#states.get(principal);
  }

  connect(options: AgentOptions): Agent {
    const { toolCatalog, getMembers, environment, denials, openConnection, isAlwaysDenied, onChange } =
      this.#options;
    const parsed = AgentOptionsSchema.safeParse(options);
    if (!parsed.success) throw new OsError('invalid-input', describeIssues(parsed.error));
    const { id, title = id, locality, dataClass, faculties } = parsed.data;
    const requestedFaculties = faculties.map((scopedFaculty) => ({
      faculty: toolCatalog.requireFaculty(scopedFaculty.name),
      scoped: scopedFaculty,
    }));
    if (this.#connected.has(id))
      throw new OsError('conflict', `An agent with the id "${id}" is already connected.`);
    if (locality === 'remote' && isLocalOnly(dataClass))
      throw new OsError(
        'denied',
        `This work holds ${dataClass} data, so it cannot continue with a remote model.`,
      );

    const connection = openConnection({ id, title });
    const state = new AgentState(connection, parsed.data, environment);
    for (const { faculty, scoped: scopedFaculty } of requestedFaculties)
      state.grantFaculty(faculty, scopedFaculty);
    this.#states.set(connection.principal, state);
    this.#connected.set(id, state);
    connection.signal.addEventListener('abort', () => {
      this.#connected.delete(id);
      onChange();
    });
    onChange();
    const clearDenials = (): void => (denials.clear(id), onChange());
    return {
      ...createTypedClient((name, input, options) => {
        // Untrusted text in the input marks the agent, which has necessarily read it.
        if (options.untrusted && state.untrusted === undefined) {
          state.untrusted = truncateSource(options.untrusted);
          onChange();
        }
        return connection.client.call(name, input, options);
      }),
      id,
      get dataClass() {
        return state.dataClass;
      },
      get untrusted() {
        return state.untrusted;
      },
      get signal() {
        return connection.interruptSignal;
      },
      tools: () =>
        listTools(
          state.faculties,
          getMembers(),
          (syscall) =>
            connection.capabilities.hasGrant(syscall.capability) &&
            !isAlwaysDenied(connection.principal, syscall),
        ),
      revoke: (name) => {
        state.revoke(toolCatalog.requireFaculty(name));
        onChange();
      },
      clearDenials,
      endRun: () => connection.endRun().finally(clearDenials),
      disconnect: async () => connection.close(),
    };
  }
}
