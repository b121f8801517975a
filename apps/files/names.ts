/**
 * Rejects a slash in `name`, which the syscalls would treat as a separator and create intermediate
 * directories for.
 */
export function joinUserEnteredName(directory: string, name: string): string {
  if (name.includes('/'))
    throw new Error(`The name “${name}” contains a slash. Use another character, such as “-”.`);
  if (/^\.{0,2}$/.test(name)) throw new Error(`“${name}” is not a valid name.`);
  return `${directory}/${name}`;
}

export function findAvailableName(preferredName: string, existingNames: ReadonlySet<string>): string {
  let name = preferredName;
  for (let suffix = 2; existingNames.has(name); suffix++)
    name = preferredName.replace(/(?<=.)(\.[^.]+)?$/, ` (${suffix})$1`);
  return name;
}
