// Globals that the docs' samples expect the reader's code to declare. Not a .d.ts, which skipLibCheck would
// leave unchecked.
import type { LanguageModel } from 'ai';
import type { ApprovalRequest, Os, PluginContext } from 'webgpu-os';
import type { ArtifactIntent } from 'webgpu-os/artifacts';
import type { Agent } from 'webgpu-os/tool-firewall';

declare global {
  const os: Os;
  const agent: Agent;
  const context: PluginContext;
  const root: HTMLElement;
  const pane: HTMLElement;
  const container: HTMLElement;
  const appId: string;
  const patchId: string;
  const requestId: string;
  const input: unknown;
  const signal: AbortSignal;
  const model: LanguageModel;
  function myDialog(request: ApprovalRequest, signal: AbortSignal): Promise<boolean>;
  function onIntent(intent: ArtifactIntent): void;
  /** The parameter type that the sample's comment documents. */
  function draw(
    surfaces: readonly {
      surfaceId: string;
      title: string;
      problems: readonly string[];
      patches: readonly { patchId: string; title: string; health: unknown; changes: readonly unknown[] }[];
    }[],
  ): void;
}
