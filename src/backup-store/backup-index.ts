// What can be restored under one cluster's name. It is kept in the Secret NAME-backups-bucket, which outlives the
// cluster, so that listing and restoring need no access to the bucket.
import { z } from 'zod';
import { backupSummary } from '../api/airflow/backups.ts';
import { storage, type Storage } from '../api/airflow/storage.ts';
import { freeForm } from '../api/fields.ts';
import { isFault } from '../fault.ts';
import { parseJson, sameJson } from '../kube/json.ts';
import { secretValue, type Ref, type Secret } from '../kube/objects.ts';
import type { Bucket } from '../storage/bucket.ts';
import { keyPrefix } from '../storage/location.ts';
import { isComplete, listFolders, newestFirst, readBackup, readText, summaryOf } from './listing.ts';
import { backupObjects } from './manifest.ts';
import { storedBackupReasons } from './reasons.ts';

export const indexSecretName = (cluster: string): string => `${cluster}-backups-bucket`;
export const indexKey = 'backups.json';
/** A Secret holds 1 MiB. */
const maxBytes = 2 ** 19;
const maxBackups = 200;

const release = { airflowVersion: z.string().optional(), image: z.string().optional() };

const indexedBackup = z.object({
  ...release,
  ...backupSummary.shape,
  clusterUid: z.string(),
  /** As `restoreFrom` takes it. */
  storage,
  spec: freeForm.optional(),
});

const backupIndex = z.object({
  /** The newest first. */
  backups: z.array(indexedBackup),
  /** Present from the cluster's deletion until another takes its name. */
  deleted: z
    .object({
      /** When its nightly and last backups, its logs and its DAG buckets go. */
      expiresAt: z.string(),
      /** The backup after which it ran no more. */
      backup: z.string().optional(),
      /** Present if its database stayed. Unless that is half migrated, it can come back without a backup. */
      withDatabase: z.object({ ...release, spec: freeForm, halfMigrated: z.boolean().optional() }).optional(),
    })
    .optional(),
});

export type IndexedBackup = z.output<typeof indexedBackup>;
export type BackupIndex = z.output<typeof backupIndex>;

/** An index that someone has spoilt counts as empty, and is built again. */
export function indexIn(secret: Secret | undefined): BackupIndex {
  return parseJson(secretValue(secret, indexKey), backupIndex) ?? { backups: [] };
}

/** Of a cluster that exists, its own backups come before those of an earlier one of its name. */
export function newestFor({ backups }: BackupIndex, uid: string | undefined): IndexedBackup | undefined {
  return backups.find(({ clusterUid }) => clusterUid === uid) ?? backups[0];
}

/** Replaces what the index says of one storage. The oldest entries are dropped if it would be too large. */
export function withBackups(index: BackupIndex, place: Storage, found: IndexedBackup[]): BackupIndex {
  const elsewhere = index.backups.filter((backup) => !isSamePlace(backup.storage, place));
  let bytes = 0;
  const backups = newestFirst([...found, ...elsewhere])
    .slice(0, maxBackups)
    .filter((backup) => (bytes += JSON.stringify(backup).length) <= maxBytes);
  return { ...index, backups };
}

export function isSamePlace(a: Storage, b: Storage): boolean {
  const place = ({ s3, stacklandStorage: ours }: Storage) =>
    s3 ? [s3.endpointUrl, s3.bucket, keyPrefix(s3.subPath)] : [ours?.bucketRef, keyPrefix(ours?.subPath)];
  return sameJson(place(a), place(b));
}

/** The bucket's whole backups of clusters with this name. A backup never changes, so the known ones aren't read again. */
export async function findBackups(
  bucket: Bucket,
  place: Storage,
  { namespace, name }: Ref,
  known: IndexedBackup[],
): Promise<IndexedBackup[]> {
  const folders = (await listFolders(bucket, `${name}-`))
    .filter((folder) => isComplete(folder) && /^\d{8}-\d{6}-\w+$/.test(folder.name.slice(name.length + 1)))
    .toSorted((a, b) => (a.name < b.name ? 1 : -1))
    .slice(0, maxBackups);
  const found: IndexedBackup[] = [];
  let bytes = 0;
  for (const folder of folders) {
    const backup =
      known.find((each) => each.name === folder.name) ?? (await read(folder.name, folder.objects));
    if (backup) found.push({ ...backup, storage: place });
    if ((bytes += JSON.stringify(backup ?? null).length) > maxBytes) break;
  }
  return newestFirst(found);

  async function read(
    folder: string,
    objects: Set<string>,
  ): Promise<Omit<IndexedBackup, 'storage'> | undefined> {
    const backup = await readBackup(bucket, folder).catch((error: unknown) => {
      if (!Object.values(storedBackupReasons).some((reason) => isFault(error, reason))) throw error;
    });
    if (!backup || backup.cluster.namespace !== namespace) return undefined;
    const parts = [...objects].filter((object) => object.startsWith(backupObjects.part(0).slice(0, -4)));
    if (parts.length < backup.database.parts || !objects.has(backupObjects.fernetKey)) return undefined;
    const spec = objects.has(backupObjects.spec)
      ? await readText(bucket, folder, backupObjects.spec)
      : undefined;
    return {
      ...summaryOf(backup),
      image: backup.image,
      clusterUid: backup.cluster.uid,
      spec: parseJson(spec, freeForm),
    };
  }
}
