import type { BackupSummary } from '../api/airflow/backups.ts';
import { Fault } from '../fault.ts';
import { readAtMost } from '../net/read-at-most.ts';
import type { Bucket } from '../storage/bucket.ts';
import { storageReasons } from '../storage/reasons.ts';
import { backupObjects, parseManifest, type BackupManifest } from './manifest.ts';

// The operator reads tenants' buckets, which may hold anything.
const maxObjects = 100_000;
const maxTextBytes = 2 ** 17;

/** One backup's folder, complete or not. */
export interface BackupFolder {
  name: string;
  /** Its objects' names. */
  objects: Set<string>;
  writtenAt: number;
}

/** The folders under a bucket's subPath. Other clusters, and other programs, may keep theirs there too. */
export async function listFolders(bucket: Bucket, prefix = ''): Promise<BackupFolder[]> {
  const folders = new Map<string, BackupFolder>();
  let count = 0;
  for await (const { key, modifiedAt } of bucket.list(prefix)) {
    const [name, object, ...deeper] = key.split('/');
    if (!name || !object || deeper.length > 0) continue;
    if (++count > maxObjects) {
      const message = `The folder of backups holds more than ${maxObjects} objects. Give them a subPath of their own.`;
      throw new Fault(storageReasons.StorageError, message);
    }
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
  return { ...parseManifest(name, (await readText(bucket, name, backupObjects.manifest)) ?? ''), name };
}

/** Undefined if the object is over 128 KiB. */
export async function readText(bucket: Bucket, folder: string, object: string): Promise<string | undefined> {
  return (await readAtMost(await bucket.get(`${folder}/${object}`), maxTextBytes))?.toString();
}

export function summaryOf({ name, finishedAt, database, airflowVersion, cause }: Backup): BackupSummary {
  return { name, finishedAt, size: database.size, airflowVersion, cause };
}

export function newestFirst<T extends { finishedAt: string }>(backups: T[]): T[] {
  return backups.toSorted((a, b) => Date.parse(b.finishedAt) - Date.parse(a.finishedAt));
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
  return newestFirst(backups);
}

/** The manifest goes first and the owner marker last, so an interrupted removal leaves a folder that is pruned later. */
export async function removeFolder(bucket: Bucket, { name, objects }: BackupFolder): Promise<void> {
  const rank = (object: string): number =>
    object === backupObjects.manifest ? 0 : object.startsWith(backupObjects.owner('')) ? 2 : 1;
  for (const object of [...objects].toSorted((a, b) => rank(a) - rank(b)))
    await bucket.delete(`${name}/${object}`);
}
