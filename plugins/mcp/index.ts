export * from './contract.ts';
export * from './client/index.ts';
export * from './server/index.ts';
