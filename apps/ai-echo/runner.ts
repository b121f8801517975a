import { signal } from '@preact/signals';
import {
  getHigherDataClass,
  getErrorMessage,
  createTypedClient,
  type Client,
  type PluginContext,
} from '../../microkernel/index.ts';
import { commit } from '../../plugins/live-patch/contract.ts';
import type { Endpoint } from '../../plugins/models/contract.ts';
import type { Agent } from '../../plugins/tool-firewall/contract.ts';
import { AgentConnectionManager } from './agent-link.ts';
import { notifyRunEnd } from './notify-run-end.ts';
import type { ChatSession } from './chat.ts';
import { CancelledError } from './confirmation.ts';
import { requireLocalIfPrivate } from './endpoint-pin.ts';
import type { DataClassPropagator } from './privacy/class-propagator.ts';
import { findRaisedSources, raiseTurnsToSourceClass } from './privacy/private-sources.ts';
import { buildModelHistory } from './privacy/withholding.ts';
import type { Conversation, Turn } from './records.ts';
import { recordCall, runRecordedCall } from './transcript.ts';

export interface ActiveRun {
  readonly chat: ChatSession;
  readonly stop: () => void;
}

/** Executes model runs and operator actions one at a time, and records how each ended. */
export class RunExecutor {
  readonly activeRun = signal<ActiveRun | undefined>(undefined);
  readonly #context: PluginContext;
  readonly #operator: Client;
  readonly #link: AgentConnectionManager;
  readonly #propagator: DataClassPropagator;

  constructor(context: PluginContext, operator: Client, propagator: DataClassPropagator) {
    this.#context = context;
    this.#propagator = propagator;
    this.#operator = operator;
    this.#link = new AgentConnectionManager(context);
  }

  /**
   * `prepare` writes the turns that start the run. If it or an earlier step throws, the conversation is
   * unchanged.
   */
  async startModelRun(
    chat: ChatSession,
    endpoint: Endpoint,
    prepare: (agent: () => Promise<Agent>) => unknown,
  ): Promise<boolean> {
    const connectAgent = (): Promise<Agent> => this.#link.getAgent(chat.conversation.value, endpoint);
    const prepareRun = async (): Promise<void> => {
      await this.#updateClasses(chat, endpoint);
      await prepare(connectAgent);
    };
    const succeeded = await this.#executeRun(chat, prepareRun, async (stopSignal) => {
      const { runModel } = await import('./model/run.ts');
      const initialConversation = chat.conversation.value;
      const previousTurns = await buildModelHistory(
        initialConversation,
        endpoint.locality,
        await this.#propagator.loadSnapshot(initialConversation),
      );
      const agent = (chat.agent = await connectAgent());
      const agentSignal = agent.signal;
      const { environment } = this.#context;
      const signal = AbortSignal.any([stopSignal, agentSignal]);
      try {
        await runModel({
          agent,
          endpoint,
          previousTurns,
          transcript: chat,
          signal,
          environment,
          beforeRequest: () => this.#assertClassesUnchanged(chat, endpoint, initialConversation, agent),
          onMeter: (meter) => (chat.meter.value = meter),
        });
      } catch (error) {
        throw agentSignal.aborted && !stopSignal.aborted ? agentSignal.reason : error;
      } finally {
        await this.#resolveOpenPreviews(chat, agent, stopSignal.aborted);
        await this.#propagator.updateChat(chat);
      }
    });
    notifyRunEnd(this.#context, succeeded);
    return succeeded;
  }

  /** The action gets the operator's client, with each call written to the transcript like a model's. */
  runAction(
    chat: ChatSession,
    label: string,
    action: (operator: Client, signal: AbortSignal) => Promise<string>,
    onStart?: () => void,
  ): Promise<boolean> {
    const operator = createTypedClient(async (name, input, options) => {
      const toolCall = recordCall(chat, name, input);
      // A reload is likely while Keep / Undo is pending, so save the progress first.
      if (name === commit.name) chat.save().catch(() => undefined);
      return (await runRecordedCall(chat, this.#operator, toolCall, options)).result;
    });
    const prepareRun = async (): Promise<void> => {
      chat.add({ type: 'action', label, text: '', calls: [] });
      onStart?.();
    };
    // Undo must work when storage is full, so an action runs even if the initial save fails.
    return this.#executeRun(
      chat,
      prepareRun,
      async (signal) => chat.amend({ text: await action(operator, signal) }),
      'unsaved',
    );
  }

  close(): void {
    this.activeRun.value?.stop();
    this.#link.disconnect();
  }

  async #updateClasses(chat: ChatSession, endpoint: Endpoint): Promise<void> {
    await this.#propagator.updateChat(chat);
    requireLocalIfPrivate(chat.conversation.value, endpoint);
    if (endpoint.locality === 'local')
      chat.conversation.value = raiseTurnsToSourceClass(chat.conversation.value);
  }

  /** Throws if the run's history contains data that has been made private since `initialConversation`. */
  async #assertClassesUnchanged(
    chat: ChatSession,
    endpoint: Endpoint,
    initialConversation: Conversation,
    agent: Agent,
  ): Promise<void> {
    await this.#updateClasses(chat, endpoint);
    const conversation = chat.conversation.value;
    const isOutdated =
      endpoint.locality === 'remote'
        ? findRaisedSources(initialConversation, conversation).length > 0
        : getHigherDataClass(agent.dataClass, conversation.dataClass) !== agent.dataClass;
    if (isOutdated)
      throw new Error(
        `Something that this run used has been made private. Continue, to go on ${endpoint.locality === 'remote' ? 'without it' : 'in private'}.`,
      );
  }

  async #executeRun(
    chat: ChatSession,
    prepareRun: () => Promise<void>,
    callback: (signal: AbortSignal) => Promise<void>,
    saveMode?: 'unsaved',
  ): Promise<boolean> {
    if (this.activeRun.value) throw new Error('AI Echo is busy. Try again when it has finished, or stop it.');
    const controller = new AbortController();
    this.activeRun.value = { chat, stop: () => controller.abort() };
    try {
      return await chat.runExclusively(async () => {
        await prepareRun();
        chat.meter.value = undefined;
        try {
          await (saveMode ? chat.save().catch(() => undefined) : chat.save());
          await callback(controller.signal);
          return true;
        } catch (error) {
          const wasStopped = controller.signal.aborted || error instanceof CancelledError;
          chat.add({
            type: 'notice',
            tone: wasStopped ? 'neutral' : 'bad',
            text: wasStopped ? 'Stopped.' : getErrorMessage(error),
          });
          return false;
        } finally {
          chat.agent = undefined;
          await chat.save();
        }
      });
    } finally {
      this.activeRun.value = undefined;
    }
  }

  /**
   * Asks the operator to keep or undo each preview that the run left open. Stop during this phase rolls them
   * back.
   */
  async #resolveOpenPreviews(chat: ChatSession, agent: Agent, wasStopped: boolean): Promise<void> {
    const disconnectAgent = (): void => this.#link.disconnect();
    this.activeRun.value = { chat, stop: disconnectAgent };
    const lastTurn = chat.turns().at(-1);
    const lastTool = lastTurn?.type === 'model' ? lastTurn.calls.at(-1)?.tool : undefined;
    const results = agent.endRun();
    // Stop while the Keep card is open already counts as Undo.
    if (wasStopped && (lastTool === commit.name || lastTool === commit.wireName)) disconnectAgent();
    for (const result of await results) {
      const calls: Extract<Turn, { type: 'action' }>['calls'] = [
        { callId: '0', tool: commit.name, input: {}, result, decision: 'approved' },
      ];
      if (result.ok) chat.add({ type: 'action', label: '', text: '', calls });
      chat.add({
        type: 'notice',
        tone: 'neutral',
        forModel: true,
        text: `The open preview was ${result.ok ? 'kept' : 'undone'}.`,
      });
    }
  }
}
