import type { JSX } from 'preact';
import { useSubscription } from '../../../lib/ui/hooks.ts';
import type { PluginContext } from '../../../microkernel/index.ts';
import { Oversight } from '../../../plugins/tool-firewall/contract.ts';
import type { PolicyEditorState } from '../policy-editor-state.ts';
import { PolicyDecisionList } from './decisions.tsx';
import { PolicyExplanationForm } from './explain.tsx';
import { OperatorRules } from './operator-rules.tsx';
import { PageSection, RuleList } from './components.tsx';

export function PolicyView({
  context,
  editorState,
}: {
  context: PluginContext;
  editorState: PolicyEditorState;
}): JSX.Element {
  const oversight = context.resolve(Oversight);
  const policies = useSubscription(oversight.subscribe, () => oversight.policies());
  return (
    <>
      <p class="muted">Of the rules that match a call, the strictest decides: deny, then ask, then allow.</p>
      <OperatorRules editorState={editorState} policies={policies} />
      <PageSection
        title="The integrator’s rules"
        note="They come with this desktop, and yours cannot loosen them."
      >
        <RuleList policy={policies.given} />
      </PageSection>
      <PolicyExplanationForm context={context} />
      <PolicyDecisionList context={context} />
    </>
  );
}
