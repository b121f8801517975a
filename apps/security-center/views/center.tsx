import { signal } from '@preact/signals';
import { Bot, FileCheck2, Network, Puzzle, Scale, ScrollText, ShieldAlert } from 'lucide-preact';
import type { ComponentType, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { AsyncActionState } from '../../../lib/ui/async-action-state.ts';
import { mountView } from '../../../lib/ui/components.tsx';
import { UndoBar } from '../../../lib/ui/undo-bar.tsx';
import { Catalog, Operator, type PluginContext, type Token } from '../../../microkernel/index.ts';
import { InstalledPlugins } from '../../../plugins/sandbox/contract.ts';
import { Drafts } from '../../../plugins/storage/contract.ts';
import { Oversight, ToolCatalog } from '../../../plugins/tool-firewall/contract.ts';
import { PolicyDraft, PolicyEditorState } from '../policy-editor-state.ts';
import { AgentsView } from './agents.tsx';
import './center.css';
import { GraphView } from './graph.tsx';
import { JournalView } from './journal.tsx';
import { ManifestsView } from './manifests.tsx';
import { PluginsView } from './plugins.tsx';
import { PolicyView } from './policy.tsx';
import { QuarantineView } from './quarantine.tsx';

interface Props {
  readonly context: PluginContext;
  readonly editorState: PolicyEditorState;
  readonly actionState: AsyncActionState;
}

interface Section {
  readonly title: string;
  readonly icon: ComponentType<{ size?: number }>;
  readonly View: (props: Props) => JSX.Element;
  /** The section is hidden if this service is unavailable. */
  readonly requiredService?: Token<unknown>;
  readonly hasUnsavedChanges?: (props: Props) => boolean;
}

const SECTIONS: readonly [Section, ...Section[]] = [
  { title: 'Agents', icon: Bot, View: AgentsView },
  {
    title: 'Policy',
    icon: Scale,
    View: PolicyView,
    hasUnsavedChanges: ({ editorState }) => editorState.draft.value !== undefined,
  },
  { title: 'Plugins', icon: Puzzle, View: PluginsView, requiredService: InstalledPlugins },
  { title: 'Graph', icon: Network, View: GraphView },
  { title: 'Manifests', icon: FileCheck2, View: ManifestsView },
  { title: 'Journal', icon: ScrollText, View: JournalView },
  { title: 'Quarantine', icon: ShieldAlert, View: QuarantineView },
];

const DRAFT_KEY = 'rules';

export async function mountSecurityCenter(context: PluginContext, content: HTMLElement): Promise<() => void> {
  const drafts = await context.resolve(Drafts).open('policy', PolicyDraft);
  const draft = signal(drafts.get(DRAFT_KEY)?.value);
  // A rule can name a private path.
  const unsubscribeFromDraft = draft.subscribe((value) =>
    value ? drafts.set(DRAFT_KEY, value, 'private') : drafts.delete(DRAFT_KEY),
  );
  const oversight = context.resolve(Oversight);
  const toolCatalog = new ToolCatalog(context.resolve(Catalog));
  const editorState = new PolicyEditorState(draft, context.resolve(Operator), oversight, toolCatalog);
  const unsubscribeFromPolicy = oversight.subscribe(() => editorState.syncWithStored());
  const unmount = mountView(
    <SecurityCenter context={context} editorState={editorState} actionState={new AsyncActionState()} />,
    content,
  );
  return () => {
    editorState.cancelDryRun();
    unsubscribeFromDraft();
    unsubscribeFromPolicy();
    unmount();
  };
}

function SecurityCenter(props: Props): JSX.Element {
  const [currentSection, setCurrentSection] = useState(
    SECTIONS.find(({ hasUnsavedChanges }) => hasUnsavedChanges?.(props)) ?? SECTIONS[0],
  );
  return (
    <div class="split split-to-strip security">
      <nav class="split-side" aria-label="Sections">
        {SECTIONS.filter(
          ({ requiredService }) => !requiredService || props.context.find(requiredService),
        ).map((section) => (
          <button
            key={section.title}
            type="button"
            class="side-link"
            aria-current={section === currentSection}
            onClick={() => setCurrentSection(section)}
          >
            <section.icon size={15} />
            <span>{section.title}</span>
            {section.hasUnsavedChanges?.(props) && (
              <span class="unsaved-dot" role="img" aria-label="unsaved" />
            )}
          </button>
        ))}
      </nav>
      <div class="split-main">
        <div key={currentSection.title} class="security-page stack">
          <h1>{currentSection.title}</h1>
          <currentSection.View {...props} />
        </div>
        <UndoBar attempts={props.actionState} />
      </div>
    </div>
  );
}
