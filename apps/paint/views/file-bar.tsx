import { useSignal } from '@preact/signals';
import { FilePlus, FolderOpen, Image, ImageOff, Redo2, SaveAll, Undo2 } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { Button, IconButton } from '../../../lib/ui/components.tsx';
import { Menu, type MenuItem } from '../../../lib/ui/menu.tsx';
import { WORKSPACE_DIRECTORY } from '../../../plugins/storage/contract.ts';
import type { CanvasController } from '../canvas-controller.ts';
import { formatDisplayPath } from '../picture-files.ts';

export const CANVAS_SIZES = {
  Landscape: { width: 1200, height: 800 },
  Portrait: { width: 800, height: 1200 },
  Square: { width: 1024, height: 1024 },
  Widescreen: { width: 1920, height: 1080 },
};

const HISTORY_BUTTONS = [
  ['undo', 'Undo', Undo2],
  ['redo', 'Redo', Redo2],
] as const;
const NEW_MENU_ID = 'paint-new';
export const OPEN_MENU_ID = 'paint-open';
const NO_PICTURES_ITEM: MenuItem = {
  label: 'No PNG files in the workspace',
  icon: ImageOff,
  disabled: true,
  run: () => undefined,
};

export function FileBar({
  controller,
  children,
}: {
  controller: CanvasController;
  children: ComponentChildren;
}): JSX.Element {
  const picture = controller.picture.value;
  const paths = useSignal<readonly string[]>([]);
  const toggleOpenMenu = async (source: HTMLElement): Promise<void> => {
    paths.value = await controller.files.listPngPaths(WORKSPACE_DIRECTORY);
    document.getElementById(OPEN_MENU_ID)?.togglePopover({ source });
  };
  const pictureItems = paths.value.map((path): MenuItem => ({
    label: formatDisplayPath(path),
    icon: Image,
    run: () => void controller.open(path),
  }));
  const sizeItems = Object.entries(CANVAS_SIZES).map(([label, size]): MenuItem => ({
    label,
    detail: `${size.width} × ${size.height}`,
    icon: FilePlus,
    run: () => void controller.create(size),
  }));
  return (
    <div class="toolbar paint-file-bar">
      {children}
      <div class="paint-group" role="group" aria-label="History" data-live-region="history">
        {HISTORY_BUTTONS.map(([direction, label, icon]) => (
          <IconButton
            key={direction}
            icon={icon}
            label={label}
            data-repeatable
            disabled={!picture?.history.steps[direction].value.length}
            onClick={({ currentTarget }) => {
              picture?.applyHistoryStep(direction);
              // A button loses focus when it is disabled, which disables the keyboard shortcuts.
              if (!picture?.history.steps[direction].value.length)
                currentTarget.closest<HTMLElement>('.paint')?.focus();
            }}
          />
        ))}
      </div>
      <div class="paint-group" role="group" aria-label="File" data-live-region="file-actions">
        <IconButton icon={FilePlus} label="New" popovertarget={NEW_MENU_ID} />
        <IconButton
          icon={FolderOpen}
          label="Open"
          popovertarget={OPEN_MENU_ID}
          onClick={(event) => {
            // Open the menu only after its items load, so that it can focus the first one.
            event.preventDefault();
            void controller.actionState.run(() => toggleOpenMenu(event.currentTarget));
          }}
        />
        <IconButton
          icon={SaveAll}
          label="Save as"
          disabled={!picture}
          onClick={() => controller.promptForName()}
        />
        <Button variant="primary" disabled={!picture} onClick={() => void controller.save()}>
          Save
        </Button>
      </div>
      <div class="paint-menus" data-classification="private">
        <Menu id={NEW_MENU_ID} label="Sizes" items={sizeItems} />
        <Menu
          id={OPEN_MENU_ID}
          label="Pictures"
          items={pictureItems.length > 0 ? pictureItems : [NO_PICTURES_ITEM]}
        />
      </div>
    </div>
  );
}
