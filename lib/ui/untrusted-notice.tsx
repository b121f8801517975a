import type { JSX } from 'preact';
import { revealHiddenCharacters } from '../text/text.ts';
import { Button, Notice } from './components.tsx';

interface Props {
  readonly source: string;
  readonly onTrust: () => void;
}

export function UntrustedNotice({ source, onTrust }: Props): JSX.Element {
  return (
    <Notice tone="neutral">
      <span>
        This may hold text from {revealHiddenCharacters(source)}. An agent that reads it must then ask before
        it changes your work.
      </span>
      <div class="row">
        <Button onClick={onTrust}>Trust this text</Button>
      </div>
    </Notice>
  );
}
