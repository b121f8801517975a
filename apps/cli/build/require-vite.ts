const MIN_VITE_MAJOR = 8;
const INSTALL_HINT = `Install it with: npm install --save-dev vite@${MIN_VITE_MAJOR}`;

/**
 * Throws unless Vite, an optional peer dependency, is installed. The version is checked here and not by the
 * peer range, with which npm would refuse to install the package in a host that has an older Vite.
 */
export async function requireVite(): Promise<void> {
  const requirement = `Compiling a module requires Vite ${MIN_VITE_MAJOR} or later`;
  const { version } = await import('vite').catch((cause: NodeJS.ErrnoException) => {
    if (cause.code !== 'ERR_MODULE_NOT_FOUND') throw cause;
    throw new Error(`${requirement}, but it is not installed. ${INSTALL_HINT}`, { cause });
  });
  if (Number.parseInt(version) < MIN_VITE_MAJOR)
    throw new Error(`${requirement}, but version ${version} is installed. ${INSTALL_HINT}`);
}
