import type { DraftService } from '../../storage/contract.ts';

export const ARTIFACT_KINDS = ['document', 'code', 'data', 'table', 'chart', 'ui', 'web'] as const;
export type ArtifactKind = (typeof ARTIFACT_KINDS)[number];

/** One revision's verified files. Paths are relative, with `/` as the separator. */
export interface ArtifactProject {
  readonly title: string;
  readonly entrypoint: string;
  readonly files: ReadonlyMap<string, Uint8Array<ArrayBuffer>>;
  /**
   * Set by the viewer, to store the user's format choices. Unset during validation, so that they cannot
   * affect it.
   */
  readonly drafts?: DraftService;
  /** Set for the preview of one stored file, so that its format choices persist across edits. */
  readonly fileId?: string;
}

/** The event emitted when the user clicks a declarative button. It grants no permission. */
export interface Intent {
  readonly name: string;
  readonly label: string;
  /** The current value of every input, by name. */
  readonly values: Readonly<Record<string, string | number | boolean>>;
}

/** The values that the user has entered in a form, by input name. They persist across renders. */
export interface FormState {
  get(name: string): Intent['values'][string] | undefined;
  set(name: string, value: Intent['values'][string]): void;
}

/**
 * The render target: an element in a shadow root that already has the design tokens and the `.button` styles.
 */
export interface ArtifactCanvas {
  /** A scrollable block with the height of its container, or `auto` if the container has no fixed height. */
  readonly element: HTMLElement;
  /** Adopts a style sheet in the shadow root. The same text is adopted once. */
  readonly addStyles: (css: string) => void;
  readonly onIntent: (intent: Intent) => void;
  /** Only for a stored artifact. */
  readonly formState?: FormState | undefined;
}

/**
 * Resolves to a dispose function once the first view is rendered. Rejects with an `OsError` that gives the
 * reason if rendering fails.
 */
export type ArtifactRenderer = (project: ArtifactProject, canvas: ArtifactCanvas) => Promise<() => void>;

/**
 * Runs before a revision is stored. Throws an `invalid-input` or `limit` `OsError` with the JSON path of the
 * invalid value.
 */
export type ProjectValidator = (project: ArtifactProject) => void | Promise<void>;

/** Authoring instructions for one kind, returned to agents. `example` must pass that kind's validation. */
export interface AuthoringGuide {
  readonly rules: string;
  readonly example: { readonly filename: string; readonly content: string };
}
