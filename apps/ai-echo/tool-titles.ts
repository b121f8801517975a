const TOOL_TITLES = new Map(
  Object.entries({
    live_surfaces: 'List surfaces',
    live_inspect: 'Look at a surface',
    live_stage: 'Check the patch',
    live_preview: 'Preview the patch',
    live_commit: 'Keep the patch',
    live_rollback: 'Undo a patch',
    live_history: 'Read patch history',
    live_events: 'Read control events',
    artifacts_list: 'List artifacts',
    artifacts_read: 'Read an artifact',
    artifacts_create: 'Create an artifact',
    artifacts_update: 'Update an artifact',
    artifacts_revisions: 'List revisions',
    artifacts_restore: 'Restore a revision',
    artifacts_trash: 'Trash an artifact',
    artifacts_guide: 'Look up a grammar',
    browser_status: 'Check the extension',
    browser_tabs: 'List shared tabs',
    browser_snapshot: 'Read a tab',
    browser_extract: 'Extract from a tab',
    browser_verify: 'Check a tab',
    browser_wait: 'Wait for a tab',
    browser_click: 'Click in a tab',
    browser_type: 'Type in a tab',
    browser_raw_script: 'Run a script in a tab',
    browser_raw_css: 'Add CSS to a tab',
    window_list: 'List windows',
    window_open: 'Open an app',
    window_arrange: 'Move a window',
    window_close: 'Close a window',
    files_list: 'List a folder',
    files_search: 'Search files',
    files_read: 'Read a file',
    files_create: 'Create a file',
    files_overwrite: 'Overwrite a file',
    files_mkdir: 'Create a folder',
    files_copy: 'Copy files',
    files_move: 'Move files',
    files_trash: 'Trash files',
  }),
);

export function getToolTitle(tool: string): string {
  const [, server, name] = /^outside[._]([^._]+)[._](.+)$/.exec(tool) ?? [];
  if (name) return `Run ${name} on ${server}`;
  return TOOL_TITLES.get(tool.replaceAll('.', '_')) ?? tool;
}
