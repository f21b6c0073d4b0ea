import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

/** Opens a page in the desktop's browser. False if there is no desktop. */
export async function openBrowser(url: string, env = process.env): Promise<boolean> {
  // The address may come from a cluster, and an opener would also start a file or an application.
  return /^https?:\/\//.test(url) && launch(url, env);
}

/**
 * For an address that holds a secret. Every user can read a program's arguments, so the browser is given
 * a file that only this user can read, which redirects. The file is deleted when `signal` aborts.
 */
export async function openPrivately(url: string, signal: AbortSignal, env = process.env): Promise<boolean> {
  const folder = await mkdtemp(join(tmpdir(), 'plenum-'));
  signal.addEventListener('abort', () => rmSync(folder, { recursive: true, force: true }), { once: true });
  const file = join(folder, 'open.html');
  const page = `<!doctype html><meta http-equiv="refresh" content="0; url=${encodeURI(url)}">`;
  await writeFile(file, page, { mode: 0o600 });
  return launch(pathToFileURL(file).href, env);
}

async function launch(url: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  const desktop = (env.DISPLAY ?? env.WAYLAND_DISPLAY) ? 'xdg-open' : undefined;
  const program = env.BROWSER || (process.platform === 'darwin' ? 'open' : desktop);
  if (!program) return false;
  const child = spawn(program, [url], { stdio: 'ignore', detached: true });
  child.unref();
  return once(child, 'spawn').then(
    () => true,
    () => false,
  );
}
