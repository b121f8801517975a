import type { JSX } from 'preact';
import { Button, FormField } from '../../lib/ui/components.tsx';
import type { PopupState } from '../worker/popup-commands.ts';
import { runAction, sendCommand } from './worker.ts';

export function SettingsSection({
  origins,
  developer,
}: Pick<PopupState, 'origins' | 'developer'>): JSX.Element {
  return (
    <details class="fold">
      <summary>Pairing and developer tools</summary>
      <div class="stack">
        {origins.map((origin) => (
          <div key={origin} class="line">
            <div class="truncated">{origin}</div>
            <Button onClick={() => runAction(() => sendCommand('unpair', origin))}>Unpair</Button>
          </div>
        ))}
        <form
          class="line pair-form"
          onSubmit={(event) => {
            event.preventDefault();
            const form = event.currentTarget;
            runAction(() =>
              sendCommand('pair', form.querySelector('input')?.value ?? '').then(() => form.reset()),
            );
          }}
        >
          <FormField label="Address of WebGPU OS">
            <input type="text" required spellcheck={false} placeholder="http://localhost:7420" />
          </FormField>
          <Button type="submit">Add</Button>
        </form>
        <label class="line">
          <input
            type="checkbox"
            checked={developer}
            onChange={({ currentTarget: { checked } }) =>
              runAction(() => sendCommand('setDeveloper', checked))
            }
          />
          <div>
            <strong>Raw script and CSS</strong>
            <small class="muted">
              For developers. Agents can ask to run their own code, which nothing checks and nothing can undo.
            </small>
          </div>
        </label>
      </div>
    </details>
  );
}
