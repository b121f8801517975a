export * from './schema.ts';
export * from './authority.ts';
export * from './boot.ts';
export * from './canonical.ts';
export * from './capabilities.ts';
export type { Connection } from './connection.ts';
export { systemEnvironment, type Environment } from './environment.ts';
export * from './errors.ts';
export * from './lazy.ts';
export type * from './handler.ts';
export * from './manifest.ts';
export * from './plugin.ts';
export {
  AgentConnections,
  Catalog,
  FamilyMemberRegistry,
  Operator,
  ResolvedServices,
  Supervision,
} from './services.ts';
export { computeStartOrder } from './start-order.ts';
export type {
  ApprovalRequest,
  Approver,
  CallRecord,
  Firewall,
  Gate,
  PendingRequest,
  PreparedCall,
  PolicyDecision,
} from './supervision.ts';
export * from './syscall.ts';
export { isCoveringScope, normalisePath, normaliseTarget } from './targets.ts';
