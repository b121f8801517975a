import { pluralize, revealHiddenCharacters } from '../../lib/text/text.ts';
import { renderChangeList, type DisplayedChange } from '../../lib/ui/change-list.ts';
import { createElement } from '../../lib/ui/element.ts';
import { onTrustedClick } from '../../lib/ui/event-isolation.ts';
import { bindPressAndHold } from '../../lib/ui/press-and-hold.ts';
import { renderLongText } from '../../lib/ui/long-text.ts';
import { createScrollRegion } from '../../lib/ui/scroll-region.ts';
import type { ApprovalRequest, ScreenPreview, ApprovalPrompt } from '../../microkernel/index.ts';
import type { ApprovalResponse } from './contract.ts';
import { CARD_ALLOWANCE_MS } from './limits.ts';

/** A longer summary moves into the scroll region, where it cannot displace the buttons. */
const MAX_HEADER_SUMMARY_CHARACTERS = 200;

export interface CardContent {
  readonly sections: readonly HTMLElement[];
  /** Initially disabled. */
  readonly approveButtons: readonly HTMLButtonElement[];
  readonly dispose: () => void;
}

export function renderCardContent(
  request: ApprovalRequest,
  onScreen: ScreenPreview | undefined,
  onResponse: (response: ApprovalResponse) => void,
): CardContent {
  const { principal, prompt, summary, changes, rationale, caution, approveIn } = request;
  const createButton = (
    action: string,
    style: string,
    label: string,
    value: ApprovalResponse,
  ): HTMLButtonElement => {
    const button = createElement(
      'button',
      { type: 'button', class: `button ${style}`, 'data-approval': action },
      revealHiddenCharacters(label),
    );
    button.disabled = value !== false;
    onTrustedClick(button, () => onResponse(value));
    return button;
  };
  const approveButton =
    approveIn === undefined ? createButton('approve', 'primary', prompt.approve, true) : undefined;
  const allowanceButton =
    prompt.allowance && !caution && approveButton
      ? createButton(
          'allow-for',
          'quiet',
          `Allow ${prompt.allowance} for ${CARD_ALLOWANCE_MS / 60_000} min`,
          {
            allowForMs: CARD_ALLOWANCE_MS,
          },
        )
      : undefined;
  const compareButton = createElement('button', { type: 'button', class: 'button quiet' }, 'Hold to compare');
  const heading = createElement('h2', { id: 'summary' }, revealHiddenCharacters(summary));
  const fitsHeader = heading.textContent.length <= MAX_HEADER_SUMMARY_CHARACTERS;

  const sections = [
    createElement(
      'header',
      {},
      prompt.progress && renderProgressSteps(prompt.progress),
      createElement(
        'p',
        { class: 'asker' },
        principal.kind === 'operator'
          ? revealHiddenCharacters(prompt.operatorHeading ?? 'Your request')
          : `${revealHiddenCharacters(principal.title)} asks`,
      ),
      fitsHeader && heading,
      renderChangeCount(changes),
    ),
    createScrollRegion(
      'What would change',
      caution ? createElement('p', { class: 'caution' }, revealHiddenCharacters(caution)) : undefined,
      !fitsHeader && heading,
      changes.length > 0 && renderChangeList(changes),
      rationale ? createElement('blockquote', {}, `“${revealHiddenCharacters(rationale)}”`) : undefined,
      renderDetails(request),
    ),
    createElement(
      'footer',
      {},
      onScreen?.showBefore && compareButton,
      allowanceButton,
      approveIn === undefined
        ? undefined
        : createElement('p', { class: 'elsewhere' }, `Approve it in ${revealHiddenCharacters(approveIn)}.`),
      createButton('deny', '', prompt.deny, false),
      approveButton,
    ),
  ];
  return {
    sections,
    approveButtons: [approveButton, allowanceButton].filter((button) => button !== undefined),
    dispose: onScreen?.showBefore ? bindPressAndHold(compareButton, onScreen.showBefore) : () => undefined,
  };
}

/** Omitted for a list that is not a diff, such as the arguments of a call. */
function renderChangeCount(changes: readonly DisplayedChange[]): HTMLElement | false {
  const isDiff = changes.some(({ before, context }) => before !== '' || context !== undefined);
  // An entry with only a label is a heading.
  const count = changes.filter(({ before, after }) => before !== '' || after !== '').length;
  return isDiff && count > 1 && createElement('p', { class: 'change-count' }, pluralize(count, 'change'));
}

function renderProgressSteps({
  steps: names,
  current,
}: NonNullable<ApprovalPrompt['progress']>): HTMLOListElement {
  const items = names.map((name, index) =>
    createElement(
      'li',
      index === current ? { 'aria-current': 'step' } : { class: index < current ? 'done' : '' },
      revealHiddenCharacters(name),
    ),
  );
  return createElement('ol', { class: 'steps' }, ...items);
}

function renderDetails({
  principal,
  tool,
  targets,
  risk,
  digest,
  payload,
}: ApprovalRequest): HTMLDetailsElement {
  const metadata = { caller: `${principal.kind}:${principal.id}`, tool, targets, risk, digest, payload };
  const disclosure = createElement('details', {}, createElement('summary', {}, 'Details'));
  // `payload` can be megabytes, so it is serialized on first use.
  const renderJson = (): void =>
    disclosure.append(
      createElement('pre', {}, renderLongText(revealHiddenCharacters(JSON.stringify(metadata, null, 2)))),
    );
  disclosure.addEventListener('toggle', renderJson, { once: true });
  return disclosure;
}
