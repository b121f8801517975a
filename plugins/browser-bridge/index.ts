import { definePlugin, rejectUnknownOptions, type Plugin } from '../../microkernel/index.ts';
import { TabSurfaces } from '../live-patch/contract.ts';
import { ModelRelay } from '../models/contract.ts';
import { registerActionTools } from './action-tools.ts';
import { manifest } from './contract.ts';
import { createTabDriver } from './driver.ts';
import { GrantClient } from './gates.ts';
import { ExtensionLink } from './link.ts';
import { createModelRelay } from './model-relay.ts';
import { EXTENSION_ID } from './protocol.ts';
import { registerReadTools } from './read-tools.ts';

export * from './contract.ts';

export interface BrowserBridgeOptions {
  /** For an extension that was published under another key. */
  readonly extensionId?: string;
}

export function browserBridge({
  extensionId = EXTENSION_ID,
  ...unknownOptions
}: BrowserBridgeOptions = {}): Plugin {
  rejectUnknownOptions('browserBridge', unknownOptions);
  return definePlugin(manifest, (context) => {
    const link = new ExtensionLink(extensionId);
    const grantClient = new GrantClient(link, context.environment);
    context.onStop(() => link.close());
    registerReadTools(context, link);
    registerActionTools(context, link, grantClient);
    const unregister = context.find(TabSurfaces)?.register(createTabDriver(link, grantClient));
    context.onStop(() => unregister?.());
    const stopController = new AbortController();
    context.onStop(() => stopController.abort());
    context.provide(ModelRelay, () => createModelRelay(extensionId, stopController.signal));
    link.connect();
  });
}
