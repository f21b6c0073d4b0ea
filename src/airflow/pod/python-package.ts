import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { packagePath } from '../../package-root.ts';

/** The files of `plenum_airflow`, as the data of a ConfigMap. That is how it reaches the stock image. */
export async function readPythonPackage(): Promise<Record<string, string>> {
  const folder = packagePath('python/plenum_airflow');
  const names = (await readdir(folder)).filter((name) => name.endsWith('.py'));
  const files = names.map(async (name) => [name, await readFile(join(folder, name), 'utf8')] as const);
  return Object.fromEntries(await Promise.all(files));
}
