export { boot, Operator, OsError, unwrap } from '../../microkernel/index.ts';
export { approval, StandingAllowances } from '../../plugins/approval/index.ts';
export { livePatch, Patches, Surfaces } from '../../plugins/live-patch/index.ts';
export { Backups, storage } from '../../plugins/storage/index.ts';
export { Agents, Journal, Oversight, toolFirewall } from '../../plugins/tool-firewall/index.ts';
