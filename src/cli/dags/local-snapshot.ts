// Lays out a local DAG folder as the DAG server would lay out the source's snapshot.
import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Dags } from '../../api/airflow/dags.ts';
import { isScript } from '../../dag-files/folder-config-map.ts';
import { listFolder, type FolderFile } from '../../dag-files/folder.ts';
import { formatBytes } from '../../dag-files/format-bytes.ts';
import { checkListing, dagFolderLink, type SourceLink } from '../../dag-files/listing-checks.ts';
import { maxFolderBytes, type LoadedFile, type LoadedFolder } from '../../dag-files/packed-folder.ts';
import { parseQuantity } from '../../kube/quantity.ts';
import { keyPrefix } from '../../storage/location.ts';
import { Failure } from '../failure.ts';
import { filesToPush } from './files.ts';

/** `requirements` is the path of the source's requirements file, if it has one. */
export async function localSnapshot(
  folder: string,
  spec: Dags,
  requirements?: string,
): Promise<LoadedFolder> {
  const { files, links } = await layOut(folder, spec.git, requirements);
  requireSmall(folder, files);
  checkListing({ files, links }, parseQuantity(spec.maxSize));
  const loaded: LoadedFile[] = [];
  for (const file of files) {
    const content = await readFile(file.absolutePath);
    loaded.push({ path: file.path, content, executable: await isExecutable(spec.source, file, content) });
  }
  return { files: loaded, links };
}

async function layOut(
  folder: string,
  git: Dags['git'],
  requirements: string | undefined,
): Promise<{ files: FolderFile[]; links: SourceLink[] }> {
  const dagFiles = await filesToPush(folder);
  const subPath = normalized(git?.subPath);
  const isOutside = (path: string) => !`${path}/`.startsWith(keyPrefix(subPath));
  const included = (git?.include ?? []).map(normalized).filter(isOutside);
  const outsideFile = requirements && isOutside(requirements) ? requirements : undefined;
  if (included.length === 0 && !outsideFile) return { files: dagFiles, links: [] };

  const root = resolve(folder, ...subPath.split('/').map(() => '..'));
  // A check uses the live packages, so it can do without this file.
  if (outsideFile && existsSync(join(root, outsideFile))) included.push(outsideFile);
  const listed = (await Promise.all(included.map((path) => listIncluded(root, path)))).flat();
  // An included folder may hold the DAG folder, or another included one.
  const others = new Map(listed.filter(({ path }) => isOutside(path)).map((file) => [file.path, file]));
  return {
    files: [...under(subPath, dagFiles), ...others.values()],
    links: [{ path: dagFolderLink, target: subPath }],
  };
}

/** `a/b` for `./a/b/`; empty for the repository's root. */
function normalized(path: string | undefined): string {
  return keyPrefix(path).slice(0, -1);
}

async function listIncluded(root: string, path: string): Promise<FolderFile[]> {
  const absolutePath = join(root, path);
  const stats = await stat(absolutePath).catch(() => undefined);
  if (!stats)
    throw new Failure(
      `The source includes ${path}, but there is no ${absolutePath}.`,
      'Name the DAG folder inside a checkout of the whole repository.',
    );
  return stats.isFile()
    ? [{ path, absolutePath, size: stats.size }]
    : under(path, await listFolder(absolutePath));
}

function under(folder: string, files: FolderFile[]): FolderFile[] {
  return files.map((file) => ({ ...file, path: keyPrefix(folder) + file.path }));
}

function requireSmall(folder: string, files: FolderFile[]): void {
  const total = files.reduce((sum, { size }) => sum + size, 0);
  if (total <= maxFolderBytes) return;
  const largest = files.reduce((a, b) => (b.size > a.size ? b : a));
  throw new Failure(
    `${folder} holds ${formatBytes(total)}, and a check takes at most ${formatBytes(maxFolderBytes)}. The largest file is ${largest.path} (${formatBytes(largest.size)}).`,
    'Check a copy without the large files.',
  );
}

async function isExecutable(source: Dags['source'], file: FolderFile, content: Buffer): Promise<boolean> {
  switch (source) {
    case 'git':
      return ((await stat(file.absolutePath)).mode & 0o100) !== 0;
    case 'configMap':
      return isScript(content);
    case 's3':
      return false;
  }
}
