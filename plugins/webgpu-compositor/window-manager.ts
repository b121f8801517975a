import { ListenerSet } from '../../lib/async/listeners.ts';
import { createKeyedSerialQueue } from '../../lib/async/serial-queue.ts';
import { OsError } from '../../microkernel/index.ts';
import { findWindowElement } from './anchors.ts';
import type { RendererStatus, WindowApp, WindowManager } from './contract.ts';
import { computeInitialFrame } from './frames.ts';
import type { FrameRect } from './geometry.ts';
import type { LayerRegistry } from './layers.ts';
import { MAX_HIGHLIGHTS } from './limits.ts';
import { EMPTY_SCENE, type SceneAction } from './scene.ts';
import { reduceScene } from './scene-reducer.ts';

/** The scene, the apps that can appear in it, and the messages between them. */
export class SceneWindowManager implements WindowManager {
  readonly layers: LayerRegistry;
  readonly attach: WindowManager['attach'];
  highlightedElements: readonly Element[] = [];
  readonly highlightChanges = new ListenerSet();
  readonly #listeners = new ListenerSet();
  readonly #receivers = new Map<string, (message: unknown) => void>();
  readonly #pendingMessages = new Map<string, unknown[]>();
  /** The failure cause of each stopped app, by app id. */
  readonly failures = new Map<string, string>();
  #apps: readonly WindowApp[] = [];
  #scene = EMPTY_SCENE;
  #renderer: RendererStatus = { kind: 'dom', reason: 'The compositor is still looking for a GPU.' };

  constructor(layers: LayerRegistry, attach: WindowManager['attach']) {
    this.layers = layers;
    this.attach = attach;
  }

  readonly listApps: WindowManager['listApps'] = () => this.#apps;
  readonly has: WindowManager['has'] = (id) => this.#apps.some(({ appId }) => appId === id);
  readonly getScene: WindowManager['getScene'] = () => this.#scene;
  readonly getRendererStatus: WindowManager['getRendererStatus'] = () => this.#renderer;
  readonly subscribe = this.#listeners.subscribe;

  readonly dispatch = (action: SceneAction): void => {
    const previousScene = this.#scene;
    this.#scene = reduceScene(
      previousScene,
      action.type === 'restore'
        ? { ...action, windows: action.windows.filter(({ appId }) => this.has(appId)) }
        : action,
    );
    if (this.#scene === previousScene) return;
    if (action.type === 'close' || action.type === 'restore')
      this.layers.releaseAllExcept(this.#scene.windows.map(({ appId }) => appId));
    this.#listeners.notify();
  };

  readonly open = (appId: string, frame?: FrameRect): void => {
    const app = this.#apps.find((candidate) => candidate.appId === appId);
    if (!app) throw new OsError('not-found', `No enabled app has the id "${appId}".`);
    this.dispatch({ type: 'open', appId, frame: frame ?? computeInitialFrame(app.size, this.#scene) });
  };

  readonly waitUntilMounted = async (appId: string): Promise<void> => {
    // The view renders in a separate microtask, so wait one task for it to enqueue the mount.
    await new Promise((resolve) => setTimeout(resolve));
    await this.enqueue(appId, () => Promise.resolve());
  };

  readonly send = (appId: string, message: unknown, frame?: FrameRect): void => {
    this.open(appId, frame);
    const receive = this.#receivers.get(appId);
    if (receive) receive(message);
    else this.#pendingMessages.set(appId, [...(this.#pendingMessages.get(appId) ?? []), message]);
  };

  readonly highlight = (elements: readonly Element[]): void => {
    if (elements.length + this.highlightedElements.length === 0) return;
    this.highlightedElements = elements.slice(0, MAX_HIGHLIGHTS);
    this.highlightChanges.notify();
  };

  readonly declare = (app: WindowApp): (() => void) => {
    this.#apps = [...this.#apps.filter(({ appId }) => appId !== app.appId), app].toSorted(
      (first, second) => Number(first.installed ?? false) - Number(second.installed ?? false),
    );
    this.#listeners.notify();
    return () => {
      if (!this.#apps.includes(app)) return;
      this.dispatch({ type: 'close', appId: app.appId });
      this.#apps = this.#apps.filter((other) => other !== app);
      this.#listeners.notify();
    };
  };

  subscribeToMessages(appId: string, listener: (message: unknown) => void): () => void {
    this.#receivers.set(appId, listener);
    for (const message of this.#pendingMessages.get(appId)?.splice(0) ?? []) listener(message);
    return () => this.#receivers.get(appId) === listener && this.#receivers.delete(appId);
  }

  /**
   * Serialises each app's mounts and unmounts, so that a slow mount is cleaned up before the next one starts.
   */
  readonly enqueue: (appId: string, callback: () => Promise<void>) => Promise<void> =
    createKeyedSerialQueue();

  hasHighlights(appId: string): boolean {
    return this.highlightedElements.some((element) => findWindowElement(element)?.dataset.appId === appId);
  }

  setRenderer(status: RendererStatus): void {
    this.#renderer = status;
    this.#listeners.notify();
  }
}
