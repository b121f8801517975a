import * as z from 'zod';
import type { DraftService } from '../storage/contract.ts';
import type { LoadedRevision } from './contract.ts';
import type { FormState } from './kinds/project.ts';

const FormValues = z.array(z.tuple([z.string(), z.union([z.string(), z.number(), z.boolean()])]));

/** Keyed by artifact, not by revision, so that an update keeps what was entered in the inputs that remain. */
export async function loadFormState(
  service: DraftService,
  { artifactId, dataClass }: LoadedRevision,
): Promise<FormState> {
  const drafts = await service.open('forms', FormValues, { keepsLatestOnly: true });
  const getValues = (): Map<string, string | number | boolean> => new Map(drafts.get(artifactId)?.value);
  return {
    get: (name) => getValues().get(name),
    set: (name, value) => drafts.set(artifactId, [...getValues().set(name, value)], dataClass),
  };
}
