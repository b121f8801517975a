import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { Button, Notice } from '../../../lib/ui/components.tsx';
import { TextPrompt, type TextPromptOptions } from '../../../lib/ui/prompt.tsx';
import type { PendingDecision, CanvasController } from '../canvas-controller.ts';
import { formatDisplayPath, resolveWorkspacePath } from '../picture-files.ts';

export function DecisionBar({
  controller,
  decision,
}: {
  controller: CanvasController;
  decision: PendingDecision;
}): JSX.Element {
  const { nextPicture } = decision;
  const origin = controller.picture.value?.origin.value;
  const barRef = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const appElement = barRef.current?.closest<HTMLElement>('.paint');
    barRef.current?.querySelector<HTMLElement>('input, button')?.focus();
    // Otherwise focus would be lost when the bar unmounts, which disables the keyboard shortcuts.
    return () => appElement?.focus();
  }, [decision]);
  const onClose = (): void => {
    // The user's choice may already have opened the next prompt.
    if (controller.decision.value === decision) controller.decision.value = undefined;
  };
  const promptOptions = useMemo(
    (): TextPromptOptions => ({
      label: 'Save in the workspace as',
      initialValue: origin ? formatDisplayPath(origin.path) : 'Untitled.png',
      action: 'Save picture',
      run: (name) => controller.saveAs(resolveWorkspacePath(name), undefined, nextPicture),
    }),
    [decision],
  );
  return (
    <div ref={barRef} onKeyDown={({ key }) => key === 'Escape' && onClose()}>
      {decision.type === 'name' && (
        <TextPrompt question={promptOptions} attempts={controller.actionState} close={onClose} />
      )}
      {decision.type === 'unsaved' && nextPicture && (
        <Warning text="This picture has changes that are not saved." onClose={onClose}>
          <Button onClick={() => void controller.save(nextPicture)}>Save them first</Button>
          <Button onClick={() => void controller.discardAndReplace(nextPicture)}>Discard them</Button>
        </Warning>
      )}
      {decision.type === 'overwrite' && (
        <Warning
          text={`“${formatDisplayPath(decision.file.path)}” ${
            decision.file.path === origin?.path && decision.file.hash !== origin.hash
              ? 'was changed elsewhere while you were drawing'
              : 'already exists'
          }.`}
          onClose={onClose}
        >
          <Button onClick={() => controller.promptForName(nextPicture)}>Choose another name</Button>
          <Button onClick={() => void controller.saveAs(decision.file.path, decision.file.hash, nextPicture)}>
            Replace it
          </Button>
        </Warning>
      )}
    </div>
  );
}

function Warning({
  text,
  onClose,
  children,
}: {
  text: string;
  onClose: () => void;
  children: JSX.Element[];
}): JSX.Element {
  return (
    <div class="banner">
      <Notice tone="warn">
        <span>{text}</span>
        <div class="row">
          {children}
          <Button onClick={onClose}>Cancel</Button>
        </div>
      </Notice>
    </div>
  );
}
