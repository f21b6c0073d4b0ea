import { maxListedBackups, type BackupsStatus } from '../../api/airflow/backups.ts';
import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { defaultBackup } from '../../api/airflow/database.ts';
import { isMadeByPlenum, type Storage } from '../../api/airflow/storage.ts';
import {
  findBackups,
  indexIn,
  isSamePlace,
  withBackups,
  type IndexedBackup,
} from '../../backup-store/backup-index.ts';
import type { Secret } from '../../kube/objects.ts';
import { withBucket } from '../../storage/bucket.ts';
import { resolveLocation, urlOf } from '../../storage/location.ts';
import { namedStorage, writeIndex } from '../buckets/index-secret.ts';
import { provideBucket } from '../buckets/provide.ts';
import type { StepContext } from '../engine/context.ts';
import { childName } from '../names.ts';
import { latestReport } from './take-backup.ts';

export type Inventory = Pick<BackupsStatus, 'newest' | 'location' | 'restorable'>;

/**
 * Lists the bucket, and keeps the index current. `reported` is what backup Jobs have said. It stands in for a listing
 * where pods use a cloud identity, which the operator lacks.
 */
export async function takeInventory(step: StepContext, reported: Inventory): Promise<Inventory> {
  const { cluster, controller } = step;
  const { uid } = cluster.metadata;
  const { storage } = cluster.spec.database.backup ?? defaultBackup;
  const readIndex = () => step.secret(childName(cluster, 'backups-bucket'));
  // What an earlier deletion left no longer holds, but this cluster's own may have been recorded already.
  const write = (secret: Secret | undefined, backups: IndexedBackup[]) => {
    const deleted = cluster.metadata.deletionTimestamp ? indexIn(secret).deleted : undefined;
    return writeIndex(controller, cluster.metadata, secret, { backups, deleted });
  };
  if (isMadeByPlenum(storage) && !controller.buckets.find(cluster, 'backups')) {
    const secret = await readIndex();
    await write(secret, indexIn(secret).backups);
    return {};
  }

  const location = await provideBucket(step, 'backups', storage);
  const access = await resolveLocation(location, step.readSecret);
  const place = isMadeByPlenum(storage)
    ? namedStorage(cluster.metadata, location.bucket, location.subPath)
    : storage;
  const secret = await readIndex();
  const before = indexIn(secret);
  const known = before.backups.filter((backup) => isSamePlace(backup.storage, place));
  const record = async (found: IndexedBackup[]): Promise<IndexedBackup[]> => {
    const { backups } = withBackups(before, place, found);
    await write(secret, backups);
    return backups;
  };
  const told = fromReports(step, place, reported.location === urlOf(location) ? reported : {}, known);
  const found = access.credentials
    ? await step
        .check('backups', [access, place, latestJob(step)], (signal) =>
          withBucket(access, signal, (bucket) => findBackups(bucket, place, cluster.metadata, known)),
        )
        .catch(async (error: unknown) => {
          // A Job may reach a bucket that the operator can't, and its backup must not go unlisted.
          await record([...new Map([...told, ...known].map((backup) => [backup.name, backup])).values()]);
          throw error;
        })
    : told;
  const earlier = (await record(found)).find(({ clusterUid }) => clusterUid !== uid);

  const own = found.filter(({ clusterUid }) => clusterUid === uid).slice(0, maxListedBackups);
  return {
    newest:
      own.length > 0
        ? own.map(({ name, finishedAt, size, airflowVersion, cause }) => ({
            name,
            finishedAt,
            size,
            airflowVersion,
            cause,
          }))
        : undefined,
    location: urlOf(location),
    restorable: earlier && !hasHistoryOf(cluster, earlier) ? earlier.name : undefined,
  };
}

function hasHistoryOf({ spec: { database } }: AirflowCluster, { name, storage }: IndexedBackup): boolean {
  const from = database.restoreFrom;
  if (!from) return database.external !== undefined;
  return from.backup ? from.backup === name : isSamePlace(from.storage, storage);
}

/** Changes when a backup ends, which calls for a new listing at once. */
function latestJob(step: StepContext): string | undefined {
  return latestReport(step.pods('backup'))?.backup.name;
}

function fromReports(
  { cluster }: StepContext,
  storage: Storage,
  { newest = [] }: Inventory,
  known: IndexedBackup[],
): IndexedBackup[] {
  const {
    metadata: { uid: clusterUid = '' },
    spec,
    status,
  } = cluster;
  const current = { clusterUid, storage, spec, image: status?.image };
  return [
    ...newest.map((backup) => known.find(({ name }) => name === backup.name) ?? { ...backup, ...current }),
    ...known.filter((backup) => backup.clusterUid !== clusterUid),
  ];
}
