import { afterEach, expect, test, vi } from 'vitest';
import { openPortChannel } from './extension-port.ts';

afterEach(() => vi.unstubAllGlobals());

test.each(['local', 'remote'])(
  'after a %s close, onClose has run once and nothing is posted',
  (closingEnd) => {
    vi.stubGlobal('chrome', { runtime: {} });
    const port = {
      postMessage: vi.fn<() => void>(),
      disconnect: vi.fn<() => void>(),
      onMessage: { addListener: vi.fn<() => void>() },
      onDisconnect: { addListener: vi.fn<() => void>() },
    };
    const onClose = vi.fn<() => void>();
    const channel = openPortChannel(port, vi.fn<() => void>(), onClose);
    channel.post('before');
    (closingEnd === 'local' ? channel.close : port.onDisconnect.addListener.mock.calls[0][0])();
    channel.post('after');
    channel.close();
    expect([port.postMessage.mock.calls, onClose.mock.calls.length]).toEqual([[['before']], 1]);
  },
);
