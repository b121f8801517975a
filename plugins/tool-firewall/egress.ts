import { redactLikelySecrets } from '../../lib/secrets/prefilter.ts';
import { truncateSource } from '../../lib/text/untrusted-source.ts';
import {
  getHigherDataClass,
  isLocalOnly,
  OsError,
  type Awaitable,
  type DataClass,
  type Result,
} from '../../microkernel/index.ts';
import type { AgentState } from './agents.ts';
import { describeWithheldData } from './evaluate-policy.ts';

/**
 * The single egress check for every agent, regardless of transport. Also propagates `dataClass` and
 * `untrusted` to the agent.
 */
export function applyEgressCheck(
  agent: AgentState,
  dataClass: DataClass,
  result: Result<unknown>,
  untrusted: string | undefined,
): Awaitable<Result<unknown>> {
  const isRemote = agent.locality === 'remote';
  if (isRemote && isLocalOnly(dataClass)) throw new OsError('denied', describeWithheldData(dataClass));
  agent.dataClass = getHigherDataClass(agent.dataClass, dataClass);
  if (untrusted !== undefined) agent.untrusted ??= truncateSource(untrusted);
  return isRemote ? redactLikelySecrets(result) : result;
}
