import { text } from 'node:stream/consumers';
import type { Bucket } from '../../../storage/bucket.ts';
import { objects, parseManifest, type Manifest } from './manifest.ts';

/** One backup's folder, whole or not. */
export interface Folder {
  name: string;
  /** Its objects' names. */
  holds: Set<string>;
  writtenAt: number;
}

/** The folders under a bucket's subPath. Other clusters, and other programs, may keep theirs there too. */
export async function listFolders(bucket: Bucket): Promise<Folder[]> {
  const folders = new Map<string, Folder>();
  for await (const { key, modifiedAt } of bucket.list()) {
    const [name, object, ...deeper] = key.split('/');
    if (!name || !object || deeper.length > 0) continue;
    const folder = folders.get(name) ?? { name, holds: new Set(), writtenAt: 0 };
    folder.holds.add(object);
    folder.writtenAt = Math.max(folder.writtenAt, modifiedAt?.getTime() ?? Infinity);
    folders.set(name, folder);
  }
  return [...folders.values()];
}

export function isWhole({ holds }: Folder): boolean {
  return holds.has(objects.manifest) && holds.has(objects.part(0));
}

export interface Backup extends Manifest {
  name: string;
}

export async function readBackup(bucket: Bucket, name: string): Promise<Backup> {
  return { ...parseManifest(name, await text(await bucket.get(`${name}/${objects.manifest}`))), name };
}

/** The whole backups among these folders, the newest first. */
export async function readBackups(
  bucket: Bucket,
  folders: Folder[],
  onUnreadable: (error: unknown) => void,
): Promise<Backup[]> {
  const backups: Backup[] = [];
  for (const { name } of folders.filter(isWhole))
    await readBackup(bucket, name).then((backup) => backups.push(backup), onUnreadable);
  return backups.toSorted((a, b) => Date.parse(b.finishedAt) - Date.parse(a.finishedAt));
}

/** In this order, an interrupted removal leaves what counts as half-written, and is still known as its cluster's. */
export async function removeFolder(bucket: Bucket, { name, holds }: Folder, owner: string): Promise<void> {
  const between = [...holds].filter((object) => object !== objects.manifest && object !== owner);
  for (const object of [objects.manifest, ...between, owner]) await bucket.delete(`${name}/${object}`);
}
