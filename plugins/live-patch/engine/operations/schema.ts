import * as z from 'zod';
import '../../../../lib/json/jitless.ts';

export function createTextSchema(maxLength: number): z.ZodString {
  return z
    .string()
    .max(maxLength)
    .refine((text) => text.isWellFormed(), 'contains an unpaired surrogate');
}

const PathStep = z.strictObject({
  tag: z.string(),
  className: z.string().optional(),
  region: z.string().optional(),
  /** A child of its parent's shadow root. */
  inShadow: z.literal(true).optional(),
  /** The patch that generated it. */
  madeBy: z.string().optional(),
});
export type PathStep = z.infer<typeof PathStep>;

/** Whether a row is identified by its first cell's text without digits (`words`) or with them (`text`). */
const RowKeyStrategy = z.enum(['words', 'text']);
export type RowKeyStrategy = z.infer<typeof RowKeyStrategy>;

const HostFramework = z.enum(['React', 'Vue']);
export type HostFramework = z.infer<typeof HostFramework>;

/**
 * Locates an element after a re-render or a reload, or matches nothing. It never relies on position alone.
 */
export const Anchor = z.strictObject({
  /** The nearest ancestor-or-self with a unique region or id. Absent for the surface's root. */
  base: z.strictObject({ attribute: z.string(), value: z.string() }).optional(),
  steps: z.array(PathStep),
  /** The number of levels from the element up to its row. Absent when `steps` alone identify it. */
  rowDepth: z.int().nonnegative().optional(),
  /**
   * The row's fingerprint, which must match. With no row, the element's, to distinguish it from similar
   * elements added later.
   */
  print: z.string(),
  /**
   * The depths of the ancestors whose leading text must match. `captions` is the fingerprint of that text.
   */
  captionDepths: z.array(z.int().nonnegative()),
  captions: z.string(),
  /** The number of indistinguishable duplicates. `index` is this element's position among them. */
  twins: z.int().positive(),
  index: z.int().nonnegative(),
  /**
   * For a style-only operation: `print` and `captions` without numbers. Absent if only numbers distinguish
   * the element.
   */
  stable: z
    .strictObject({ print: z.string(), captions: z.string(), rowNaming: RowKeyStrategy.optional() })
    .optional(),
});
export type Anchor = z.infer<typeof Anchor>;

/** One target of one operation, with a fingerprint of the host's state that the operation replaces. */
export const TargetBinding = z.strictObject({
  anchor: Anchor,
  state: z.string(),
  /** For added markup: a fingerprint of the text that labels the target. */
  label: z.string().optional(),
  /** For a patch on one route: fingerprints of the records that it changes. A style needs them only if it conceals. */
  records: z.array(z.string()).optional(),
  /** Which of the URL's parameters, and its fragment, `records` cover. */
  urlKeys: z.array(z.string()).optional(),
  /** A replay waits until this framework manages the target again. */
  framework: HostFramework.optional(),
});
export type TargetBinding = z.infer<typeof TargetBinding>;

export const PatchChange = z.strictObject({ label: z.string(), before: z.string(), after: z.string() });
export type PatchChange = z.infer<typeof PatchChange>;
