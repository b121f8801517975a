import { Download, FlaskConical, Plus, Upload } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { Button, Notice, StatusBadge } from '../../../lib/ui/components.tsx';
import { CodeEditor } from '../../../lib/ui/editor.tsx';
import { FileInput } from '../../../lib/ui/file-input.tsx';
import { saveFile } from '../../../lib/ui/save-files.ts';
import { formatRule, type PolicyDetails } from '../../../plugins/tool-firewall/contract.ts';
import { EXAMPLE_RULES } from '../examples.ts';
import type { PolicyEditorState } from '../policy-editor-state.ts';
import { EMPTY_POLICY } from '../policy-text.ts';
import { PageSection, RuleList } from './components.tsx';
import { DryRunReport } from './dry-run-report.tsx';

const FILENAME = 'permissions.json';

interface Props {
  readonly editorState: PolicyEditorState;
  readonly policies: PolicyDetails;
}

export function OperatorRules({ editorState, policies }: Props): JSX.Element {
  const { problem: parseError } = policies;
  const hasDraft = editorState.draft.value !== undefined;
  const canSave = hasDraft || parseError !== undefined;
  return (
    <PageSection
      title="Your rules"
      actions={
        <>
          {hasDraft && <StatusBadge tone="warn">Unsaved</StatusBadge>}
          <span class="spacer" />
          <ImportExportButtons editorState={editorState} />
        </>
      }
    >
      {parseError !== undefined && (
        <Notice tone="bad">
          <strong>Your stored rules cannot be read, so every agent is denied.</strong>
          <span>{parseError}</span>
          <span>Mend them below and save, or start again.</span>
          <Button onClick={() => editorState.resetRules()}>Start again with no rules</Button>
        </Notice>
      )}
      <div class="policy-editor" role="group" aria-label="Editor" tabIndex={0}>
        <CodeEditor
          version={editorState.version}
          filename={FILENAME}
          text={editorState.text}
          onChange={(text) => editorState.setText(text)}
          onSave={() => canSave && void editorState.save()}
        />
      </div>
      <div class="row policy-examples" role="group" aria-label="Add an example rule">
        {EXAMPLE_RULES.map(([label, rule]) => (
          <Button
            key={label}
            icon={Plus}
            variant="quiet"
            title={formatRule(rule)}
            onClick={() => void editorState.addRule(rule)}
          >
            {label}
          </Button>
        ))}
      </div>
      <div class="row">
        <Button variant="primary" disabled={!canSave} onClick={() => void editorState.save()}>
          Save
        </Button>
        <Button icon={FlaskConical} onClick={() => void editorState.startDryRun()}>
          Try against the journal
        </Button>
        {hasDraft && (
          <Button variant="quiet" onClick={() => editorState.discardDraft()}>
            Discard
          </Button>
        )}
      </div>
      <EditorStatus editorState={editorState} policies={policies} />
    </PageSection>
  );
}

function ImportExportButtons({ editorState }: Pick<Props, 'editorState'>): JSX.Element {
  const fileInputRef = useRef<HTMLInputElement>(null);
  return (
    <div>
      <Button icon={Upload} variant="quiet" onClick={() => fileInputRef.current?.click()}>
        Import
      </Button>
      <Button icon={Download} variant="quiet" onClick={() => saveFile(FILENAME, editorState.text)}>
        Export
      </Button>
      <FileInput
        input={fileInputRef}
        label="Policy to import"
        accept=".json,application/json"
        multiple={false}
        onFiles={([file]) => file && void editorState.importFile(file)}
      />
    </div>
  );
}

function EditorStatus({ editorState, policies }: Props): JSX.Element {
  const [error, lastAction, dryRunResult] = [
    editorState.actionState.error.value,
    editorState.lastAction.value,
    editorState.dryRunResult.value,
  ];
  const replacedDraft = lastAction?.replacedDraft;
  const paneRef = useRef<HTMLDivElement>(null);
  // In a small window the message would appear outside the viewport.
  useEffect(() => {
    if (error ?? lastAction ?? dryRunResult)
      paneRef.current?.firstElementChild?.scrollIntoView({ block: 'nearest' });
  }, [error, lastAction, dryRunResult]);
  return (
    <div ref={paneRef} class="stack policy-outcome">
      {error && <Notice tone="bad">{error}</Notice>}
      {lastAction && (
        <Notice tone="neutral">
          <span>{lastAction.message}</span>
          {replacedDraft && (
            <Button onClick={() => editorState.restoreDraft(replacedDraft)}>Put my draft back</Button>
          )}
        </Notice>
      )}
      {editorState.isOutdated && !editorState.isSaving.value && (
        <Notice tone="warn">
          <span>The stored rules changed after you began this draft. They are now:</span>
          {policies.problem ?? <RuleList policy={policies.stored ?? EMPTY_POLICY} />}
          <Button onClick={() => void editorState.save(policies.storedHash)}>Save my draft over them</Button>
        </Notice>
      )}
      {editorState.dryRunController.value && (
        <div class="row" role="status">
          <progress aria-label="Reading the journal" />
          <span class="muted">Reading the journal…</span>
          <Button variant="quiet" onClick={() => editorState.cancelDryRun()}>
            Cancel
          </Button>
        </div>
      )}
      {dryRunResult && dryRunResult.storedHash === policies.storedHash && (
        <DryRunReport dryRunResult={dryRunResult} />
      )}
    </div>
  );
}
