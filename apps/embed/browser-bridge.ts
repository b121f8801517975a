export { browserBridge } from '../../plugins/browser-bridge/index.ts';
