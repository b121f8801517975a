import * as z from 'zod';
import {
  AgentConnections,
  boot,
  defineManifest,
  definePlugin,
  defineSyscall,
  Operator,
  Supervision,
} from '../../microkernel/index.ts';

export function createStubSyscall(name, overrides = {}) {
  return defineSyscall({
    name,
    summary: `Does ${name}.`,
    input: z.strictObject({ paths: z.array(z.string()).default([]) }),
    output: z.strictObject({ done: z.boolean() }),
    domains: ['files'],
    dataClasses: ['operator'],
    effect: 'read',
    risk: 'low',
    targets: ({ paths }) => paths,
    ...overrides,
  });
}

export function createStubPlugin(id, manifestOverrides = {}, start = (_context): unknown => undefined) {
  return definePlugin(
    defineManifest({ id, title: id, domains: ['files'], dataClasses: ['operator'], ...manifestOverrides }),
    start,
  );
}

/**
 * Boots a kernel that provides `syscalls`, with a stub firewall and approver that a test controls through
 * `world`.
 */
export async function bootStubKernel(syscalls, handlers = {}, extraPlugins = []) {
  const world = {
    now: 0,
    log: [],
    journal: [],
    reportedErrors: [],
    gate: () => ({ outcome: 'pass' }),
    approve: async () => 'approved',
  };
  const owner = createStubPlugin('owner', { provides: { syscalls } }, (context) => {
    for (const syscall of syscalls) {
      const { run = () => ({ done: true }), ...otherHooks } = handlers[syscall.name] ?? {};
      context.handle(syscall, {
        readback: () => true,
        ...otherHooks,
        run: (...args) => (world.log.push('run'), run(...args)),
      });
    }
  });
  const environment = { now: () => world.now, report: (error) => world.reportedErrors.push(error) };
  const os = await boot({ name: 'toy', plugins: [owner, ...extraPlugins], environment });
  const supervision = os.service(Supervision);
  const firewall = {
    gate: (proposal) => (world.log.push('gate'), world.gate(proposal)),
    wouldDeny: () => false,
    countCall: () => undefined,
    getAgentContext: () => undefined,
    recordDenial: () => undefined,
    checkEgress: ({ principal, dataClass }, result) => (
      world.log.push('egress'),
      world.egress?.(principal, dataClass),
      result
    ),
    recordIntent: async () => (world.log.push('intent'), world.intent?.()),
    recordOutcome: ({ principal, origin, tool, decision }, outcome) =>
      world.journal.push({ principal: principal.id, origin: origin?.id, tool, decision, outcome }),
  };
  const approver = (...args) => (world.log.push('ask'), world.approve(...args));
  const detach = {
    firewall: supervision.installFirewall(firewall),
    approver: supervision.installApprover(approver),
  };
  const connect = (grants = syscalls.map(({ name }) => ({ syscall: name, targets: ['*'] }))) => {
    const connection = os.service(AgentConnections)({ id: 'agent', title: 'Agent' });
    return Object.assign(connection, {
      grants: grants.map((grant) => connection.capabilities.grant(grant)),
      ...connection.client,
    });
  };
  return { os, world, connect, detach, supervision, firewall, approver, operator: os.service(Operator) };
}
