import { Search } from 'lucide-preact';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useSubscription } from '../../lib/ui/hooks.ts';
import { KeyChordLabel } from '../../lib/ui/keys.tsx';
import type { WindowManager } from '../../plugins/webgpu-compositor/contract.ts';
import type { ShellPreferences } from '../settings/contract.ts';
import { filterByFuzzyMatch } from './fuzzy.ts';
import { getPaletteCommands, type PaletteCommand } from './palette-commands.tsx';
import { closePanel } from './panel.tsx';

const INDEX_DELTA_BY_KEY: Readonly<Record<string, number>> = { ArrowDown: 1, ArrowUp: -1 };
const getOptionId = (index: number): string => `palette-option-${index}`;

export function CommandPalette({
  windows,
  preferences,
}: {
  windows: WindowManager;
  preferences: ShellPreferences;
}): JSX.Element {
  const [{ query, chosen: selectedIndex }, setSearch] = useState({ query: '', chosen: 0 });
  const inputRef = useRef<HTMLInputElement>(null);
  const commands = useSubscription(windows.subscribe, () => getPaletteCommands(windows, preferences));
  const matches = filterByFuzzyMatch(commands, query);
  const runCommand = (command: PaletteCommand): void => {
    closePanel();
    command.run();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const [indexDelta, command] = [INDEX_DELTA_BY_KEY[event.key], matches[selectedIndex]];
    if (!command || event.isComposing || (!indexDelta && event.key !== 'Enter')) return;
    // Otherwise the key would also reach the input that regains focus.
    event.preventDefault();
    if (indexDelta)
      setSearch({ query, chosen: (selectedIndex + indexDelta + matches.length) % matches.length });
    else runCommand(command);
  };
  useLayoutEffect(() => inputRef.current?.focus(), []);
  useLayoutEffect(
    () => document.getElementById(getOptionId(selectedIndex))?.scrollIntoView({ block: 'nearest' }),
    [query, selectedIndex],
  );
  return (
    <>
      <div class="panel-header">
        <Search size={16} />
        <input
          ref={inputRef}
          role="combobox"
          aria-label="Search apps and commands"
          aria-controls="palette-options"
          aria-expanded={matches.length > 0}
          aria-activedescendant={matches[selectedIndex] && getOptionId(selectedIndex)}
          placeholder="Search apps and commands"
          autocomplete="off"
          spellcheck={false}
          value={query}
          onInput={({ currentTarget }) => setSearch({ query: currentTarget.value, chosen: 0 })}
          onKeyDown={onKeyDown}
        />
      </div>
      <div
        id="palette-options"
        class="panel-list"
        role="listbox"
        aria-label="Commands"
        hidden={matches.length === 0}
      >
        {matches.map((command, index) => (
          <div
            key={command.title}
            id={getOptionId(index)}
            class="side-link"
            role="option"
            aria-selected={index === selectedIndex}
            onPointerMove={() => index !== selectedIndex && setSearch({ query, chosen: index })}
            onClick={() => runCommand(command)}
          >
            <span class="palette-icon">{command.icon}</span>
            <span class="truncated spacer">{command.title}</span>
            {command.chord && <KeyChordLabel chord={command.chord} />}
          </div>
        ))}
      </div>
      {matches.length === 0 && (
        <p class="panel-empty muted" role="status">
          No app or command matches.
        </p>
      )}
    </>
  );
}
