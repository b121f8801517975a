import { Check, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { Button, IconButton } from '../../lib/ui/components.tsx';
import { useSubscription } from '../../lib/ui/hooks.ts';
import type { PatchViewer } from '../../plugins/live-patch/contract.ts';

const STEPS = [
  ['Point at something', 'In AI Echo, pick any text and change it.'],
  ['Keep the edit', 'Press Keep on the card. The edit now survives a reload.'],
  ['Undo it in Patch History', 'Press the badge on the edited window, then Undo.'],
] as const;

interface Props {
  readonly patches: PatchViewer;
  readonly since: number;
  readonly close: () => void;
}

export function OnboardingTour({ patches, since, close }: Props): JSX.Element {
  const actions = useSubscription(patches.subscribe, () => patches.surfaces())
    .flatMap((surface) => surface.patches)
    .flatMap(({ receipts }) => receipts)
    .flatMap(({ at, action, by }) => (at >= since && by.kind === 'operator' ? action : []));
  const hasPreviewed = useRef(false);
  hasPreviewed.current ||= patches.getPreviewedElements('operator').length > 0;
  const completedStepCount =
    [hasPreviewed.current, actions.includes('commit'), actions.includes('rollback')].lastIndexOf(true) + 1;
  return (
    <>
      <ol aria-live="polite">
        {STEPS.map(([title, instruction], index) => (
          <li key={title} aria-current={index === completedStepCount ? 'step' : undefined}>
            <span class="tour-mark" data-done={index < completedStepCount}>
              {index < completedStepCount ? <Check size={14} role="img" aria-label="Done" /> : index + 1}
            </span>
            <p>
              <strong>{title}</strong>
              <span class="muted">{instruction}</span>
            </p>
          </li>
        ))}
      </ol>
      {completedStepCount === STEPS.length ? (
        <Button variant="primary" onClick={close}>
          Finish
        </Button>
      ) : (
        <IconButton icon={X} label="Close the tour" onClick={close} />
      )}
    </>
  );
}
