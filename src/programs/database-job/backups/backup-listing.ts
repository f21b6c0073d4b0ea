import { text } from 'node:stream/consumers';
import type { Bucket } from '../../../storage/bucket.ts';
import { backupObjects, parseManifest, type BackupManifest } from './manifest.ts';

/** One backup's folder, complete or not. */
export interface BackupFolder {
  name: string;
  /** Its objects' names. */
  objects: Set<string>;
  writtenAt: number;
}

/** The folders under a bucket's subPath. Other clusters, and other programs, may keep theirs there too. */
export async function listFolders(bucket: Bucket): Promise<BackupFolder[]> {
  const folders = new Map<string, BackupFolder>();
  for await (const { key, modifiedAt } of bucket.list()) {
    const [name, object, ...deeper] = key.split('/');
    if (!name || !object || deeper.length > 0) continue;
    const folder = folders.get(name) ?? { name, objects: new Set(), writtenAt: 0 };
    folder.objects.add(object);
    folder.writtenAt = Math.max(folder.writtenAt, modifiedAt?.getTime() ?? Infinity);
    folders.set(name, folder);
  }
  return [...folders.values()];
}

export function isComplete({ objects }: BackupFolder): boolean {
  return objects.has(backupObjects.manifest) && objects.has(backupObjects.part(0));
}

export interface Backup extends BackupManifest {
  name: string;
}

export async function readBackup(bucket: Bucket, name: string): Promise<Backup> {
  return { ...parseManifest(name, await text(await bucket.get(`${name}/${backupObjects.manifest}`))), name };
}

/** The complete backups among these folders, the newest first. */
export async function readBackups(
  bucket: Bucket,
  folders: BackupFolder[],
  onUnreadable: (error: unknown) => void,
): Promise<Backup[]> {
  const backups: Backup[] = [];
  for (const { name } of folders.filter(isComplete))
    await readBackup(bucket, name).then((backup) => backups.push(backup), onUnreadable);
  return backups.toSorted((a, b) => Date.parse(b.finishedAt) - Date.parse(a.finishedAt));
}

/** The manifest goes first and the owner marker last, so an interrupted removal leaves a folder that is pruned later. */
export async function removeFolder(
  bucket: Bucket,
  { name, objects }: BackupFolder,
  owner: string,
): Promise<void> {
  const between = [...objects].filter((object) => object !== backupObjects.manifest && object !== owner);
  for (const object of [backupObjects.manifest, ...between, owner]) await bucket.delete(`${name}/${object}`);
}
