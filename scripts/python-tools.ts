import { existsSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { hashValue } from '../src/local/content-hash.ts';
import { findHome } from '../src/local/home.ts';
import { oldestAirflow } from '../src/local/images/catalog.ts';
import { withLock } from '../src/local/lock.ts';
import { ensurePrograms } from '../src/local/programs.ts';
import { notesOnStderr } from '../src/local/progress.ts';
import { run } from '../src/local/run.ts';
import { packagePath } from '../src/package-root.ts';

const python = ['python=3.12.13', 'python-ldap=3.4.5'];
const sitePackages = 'lib/python3.12/site-packages';

/** The folder of pytest, mypy and ruff, in a cached venv that has the image's Airflow. */
export async function ensurePythonTools({ version } = oldestAirflow): Promise<string> {
  const { cache } = findHome();
  const imageLock = packagePath(`images/airflow/requirements-${version}.txt`);
  // The tools' lock is resolved against the oldest image's.
  const toolLock = packagePath('python/requirements.txt');
  const tools = version === oldestAirflow.version ? ['--requirements', toolLock] : ['pytest'];
  const pins = await Promise.all([imageLock, toolLock].map((lock) => readFile(lock, 'utf8')));
  const folder = join(cache, `python-tools-${hashValue([python, pins]).slice(0, 6)}`);
  const [interpreter, venv, whole] = [join(folder, 'python'), join(folder, 'venv'), join(folder, 'whole')];
  const path = await ensurePrograms(['uv']);

  await withLock(join(cache, 'python-tools.lock'), async () => {
    if (existsSync(whole)) return;
    notesOnStderr.note(`Installing Airflow, pytest, mypy and ruff into ${folder}`);
    await rm(folder, { recursive: true, force: true });
    const places = ['--root-prefix', join(cache, 'conda'), '--prefix', interpreter];
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    await run(['micromamba', 'create', '--yes', '--quiet', ...places, ...channel, ...python]);
    await run(['uv', 'venv', '--python', join(interpreter, 'bin/python'), venv], { path });
    await run(['uv', 'pip', 'install', '--python', venv, '--requirements', imageLock, ...tools], { path });
    // As in the image: python-ldap has no wheel, so the venv borrows conda-forge's build.
    await writeFile(join(venv, sitePackages, 'ldap.pth'), join(interpreter, sitePackages));
    await writeFile(whole, '');
  });
  return join(venv, 'bin');
}
