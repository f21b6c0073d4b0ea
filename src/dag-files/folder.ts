import { readdir, realpath, stat } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { Fault } from '../fault.ts';
import { dagFileReasons } from './reasons.ts';

export interface FolderFile {
  /** Relative to the folder, with `/` between its parts. */
  path: string;
  absolutePath: string;
  size: number;
}

const skippedNames = new Set([
  '.git',
  '.hg',
  '.svn',
  '.idea',
  '.vscode',
  '.DS_Store',
  '.env',
  '.venv',
  'node_modules',
  '__pycache__',
  '.ipynb_checkpoints',
  '.mypy_cache',
  '.pytest_cache',
  '.ruff_cache',
  '.tox',
]);

/** Files and folders of tools and editors are never pushed. */
const isSkipped = (name: string): boolean =>
  skippedNames.has(name) || /\.py[co]$|\.sw[op]$|~$|^\.#/.test(name);

/** The files to push from a DAG folder, sorted by path. A link is replaced by its target, which must be in the folder. */
export async function listFolder(folder: string): Promise<FolderFile[]> {
  const root = await realpath(folder).catch(() => undefined);
  if (!root || !(await stat(root)).isDirectory())
    throw new Fault(
      dagFileReasons.InvalidSource,
      `${folder} is not a folder. Name the folder that holds the DAG files.`,
    );
  const files: FolderFile[] = [];
  for await (const file of walk(root, '')) files.push(file);
  return files.toSorted((a, b) => (a.path < b.path ? -1 : 1));
}

async function* walk(root: string, prefix: string): AsyncGenerator<FolderFile> {
  const entries = await readdir(join(root, prefix), { withFileTypes: true });
  const isVirtualEnvironment = prefix !== '' && entries.some(({ name }) => name === 'pyvenv.cfg');
  if (isVirtualEnvironment) return;
  for (const entry of entries) {
    if (isSkipped(entry.name)) continue;
    const path = prefix + entry.name;
    if (entry.isDirectory()) yield* walk(root, `${path}/`);
    else if (entry.isFile() || entry.isSymbolicLink()) yield await describe(root, path);
  }
}

async function describe(root: string, path: string): Promise<FolderFile> {
  const absolutePath = await realpath(join(root, path)).catch(() => undefined);
  if (absolutePath && relative(root, absolutePath).split(sep)[0] !== '..') {
    const stats = await stat(absolutePath);
    if (stats.isFile()) return { path, absolutePath, size: stats.size };
  }
  throw new Fault(
    dagFileReasons.UnsafePath,
    `The link ${path} doesn't lead to a file inside the folder. Replace it with what it leads to, or remove it.`,
  );
}
