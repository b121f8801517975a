export * from './client/contract.ts';
export * from './server/contract.ts';
