import { Catalog, type PluginContext } from '../../microkernel/index.ts';
import { OUTSIDE_FACULTY } from '../../plugins/mcp/contract.ts';
import { getEndpointTarget, type Endpoint } from '../../plugins/models/contract.ts';
import { PLUGINS_FACULTY } from '../../plugins/sandbox/contract.ts';
import { Agents, type Agent } from '../../plugins/tool-firewall/contract.ts';
import { Windows } from '../../plugins/webgpu-compositor/contract.ts';
import { manifest as studioManifest } from '../artifact-studio/contract.ts';
import type { Conversation } from './records.ts';

/** The agent requests those of these Faculties that an enabled plugin provides. */
const FACULTIES = [
  'live-patch',
  'artifacts',
  'files',
  'browser',
  'windows',
  OUTSIDE_FACULTY,
  PLUGINS_FACULTY,
];

const AGENT_ID = 'ai-echo';

/** The `author` that is stored with what the conversation's agent writes. */
export function getAuthorKey(conversationId: string): string {
  return `agent:${AGENT_ID}/${conversationId}`;
}

/**
 * Manages AI Echo's agent, which is scoped to one conversation and one endpoint. Its allowances and drafts
 * expire with it.
 */
export class AgentConnectionManager {
  readonly #context: PluginContext;
  #connection: { readonly agent: Agent; readonly key: string } | undefined;

  constructor(context: PluginContext) {
    this.#context = context;
  }

  async getAgent(
    { id, dataClass, untrusted }: Conversation,
    { endpointId, destinationVersion, locality }: Endpoint,
  ): Promise<Agent> {
    const key = `${id} ${endpointId} ${destinationVersion} ${locality}`;
    const existingAgent = this.#connection?.key === key ? this.#connection.agent : undefined;
    // Reconnect if the data class or untrusted label changed, since an agent tracks only changes from its own
    // calls.
    if (existingAgent?.dataClass === dataClass && existingAgent.untrusted === untrusted) return existingAgent;
    this.disconnect();
    const providedFaculties = this.#context.resolve(Catalog).flatMap(({ provides }) => provides.faculties);
    // Without the Studio, the operator could not open the artifacts that the agent creates.
    const usableFaculties = FACULTIES.filter(
      (name) => name !== 'artifacts' || this.#context.resolve(Windows).has(studioManifest.id),
    );
    const faculties = [
      ...usableFaculties.filter((facultyName) => providedFaculties.some(({ name }) => name === facultyName)),
      { name: 'models', targets: [getEndpointTarget(endpointId)] },
    ];
    const agent = await this.#context
      .resolve(Agents)
      .connect({ id: AGENT_ID, scope: id, title: 'AI Echo', faculties, locality, dataClass, untrusted });
    this.#connection = { agent, key };
    return agent;
  }

  disconnect(): void {
    void this.#connection?.agent.disconnect();
    this.#connection = undefined;
  }
}
