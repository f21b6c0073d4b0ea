// Installs the npm packages if they are absent or older than the lock. Plain JavaScript, because it runs before them.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

const root = new URL('..', import.meta.url);
const modified = (file) => statSync(new URL(file, root), { throwIfNoEntry: false })?.mtimeMs ?? 0;

// npm writes this file last, so an interrupted installation never looks complete.
if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
  console.error('Installing npm packages');
  const args = ['ci', '--include=dev', '--no-audit', '--no-fund'];
  process.exitCode = spawnSync('npm', args, { cwd: root, stdio: 'inherit' }).status ?? 1;
}
