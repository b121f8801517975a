import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, isStepCount } from 'ai';
import { boot } from 'webgpu-os';
import { aiSdkTools } from 'webgpu-os/ai-sdk';
import { approval } from 'webgpu-os/approval';
import { livePatch, Surfaces } from 'webgpu-os/live-patch';
import { storage } from 'webgpu-os/storage';
import { Agents, toolFirewall } from 'webgpu-os/tool-firewall';

// The app's own server holds the key, and forwards /v1 to a provider.
const model = createOpenAICompatible({ name: 'shop', baseURL: `${location.origin}/v1` })('shop-model');

export async function startAssistant(root: Element): Promise<(prompt: string) => Promise<string>> {
  const os = await boot({ name: 'shop', plugins: [storage(), toolFirewall(), approval(), livePatch()] });
  await os.service(Surfaces).register('app:shop', root, { title: 'Orders' });
  const agent = await os.service(Agents).connect({ id: 'assistant', faculties: ['live-patch'] });

  return async (prompt) => {
    try {
      const tools = aiSdkTools(agent);
      return (
        await generateText({ model, prompt, tools, stopWhen: isStepCount(12), abortSignal: agent.signal })
      ).text;
    } finally {
      await agent.endRun();
    }
  };
}
