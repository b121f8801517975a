import { createHmac, randomBytes } from 'node:crypto';
import { link, mkdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';

/**
 * Derives the bearer token for `agent` as an HMAC of `port`, so a process that listens on one port learns no
 * token for another.
 */
export async function deriveToken(agent: string, port: number): Promise<string> {
  const directory = join(process.env.WEBGPU_OS_HOME || join(homedir(), '.webgpu-os'), 'agents');
  const path = join(directory, `${agent.toLowerCase()}.secret`);
  const { mode } = await stat(path).catch(() => createSecret(directory, path));
  if (process.platform !== 'win32' && (mode & 0o077) !== 0)
    throw new Error(
      `Other users can read ${path}. Delete it and pair again, or make it private with chmod 600.`,
    );
  const secret = (await readFile(path, 'utf8')).trim();
  if (!/^[\da-f]{64}$/.test(secret)) throw new Error(`${path} is corrupt. Delete it, and pair again.`);
  return createHmac('sha256', secret).update(String(port)).digest('hex');
}

/**
 * Writes a temporary file and hard-links it atomically, so that concurrently starting clients agree on one
 * secret.
 */
async function createSecret(directory: string, path: string): Promise<{ mode: number }> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  const tempPath = `${path}.${process.pid}`;
  await writeFile(tempPath, `${randomBytes(32).toString('hex')}\n`, { mode: 0o600 });
  try {
    await link(tempPath, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  } finally {
    await rm(tempPath);
  }
  return stat(path);
}
