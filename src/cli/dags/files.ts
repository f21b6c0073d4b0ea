import { stat } from 'node:fs/promises';
import { listFolder, type FolderFile } from '../../dag-files/folder.ts';
import { systemClock } from '../../kube/clock.ts';
import { messageOf } from '../../kube/errors.ts';
import { Failure } from '../failure.ts';

/** What a push did to the source, by path. */
export interface Changes {
  written: string[];
  removed: string[];
}

/** Refuses an empty folder as a likely mistake, because a push deletes whatever the folder lacks. */
export async function filesToPush(folder: string): Promise<FolderFile[]> {
  const files = await listFolder(folder);
  if (files.length === 0)
    throw new Failure(`${folder} holds no files.`, 'Name the folder that holds the DAGs.');
  return files;
}

/**
 * Calls back at the start, and whenever the folder has changed and then stayed the same. It polls,
 * because file events miss network drives, and files that an editor saves by renaming.
 */
export async function watchFolder(
  folder: string,
  signal: AbortSignal,
  react: () => Promise<void>,
): Promise<void> {
  let reported: string | undefined;
  let previous = await fingerprintOf(folder);
  while (!signal.aborted) {
    const current = await fingerprintOf(folder);
    if (current === previous && current !== reported) {
      reported = current;
      await react();
    }
    previous = current;
    await systemClock.sleep(300, signal);
  }
}

async function fingerprintOf(folder: string): Promise<string> {
  const stamp = async ({ path, size, absolutePath }: FolderFile) => [
    path,
    size,
    (await stat(absolutePath)).ctimeMs,
  ];
  try {
    return JSON.stringify(await Promise.all((await listFolder(folder)).map(stamp)));
  } catch (error) {
    return messageOf(error);
  }
}
