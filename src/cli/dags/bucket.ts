import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { dagSourcesOf, type DagSource } from '../../api/airflow/dags.ts';
import type { Storage } from '../../api/airflow/storage.ts';
import type { FolderFile } from '../../dag-files/folder.ts';
import { isFault } from '../../fault.ts';
import { connectionReasons } from '../../net/reasons.ts';
import {
  accessProbeKey,
  lossMarkerKey,
  pushMarkerKey,
  withBucket,
  type Bucket,
} from '../../storage/bucket.ts';
import { inParallel } from '../../storage/in-parallel.ts';
import { keyPrefix, type BucketAccess } from '../../storage/location.ts';
import { forwardService } from '../airflow/forward.ts';
import type { ProgressDisplay } from '../progress.ts';
import type { Session } from '../session.ts';
import { Outage } from '../wait.ts';
import { dagBucketOf } from './bucket-access.ts';
import type { Changes } from './files.ts';
import type { BeforeRemoving } from './removal.ts';

const parallelRequests = 8;

/** Makes the bucket's DAG folder hold these files and no others. Unchanged files are not sent. */
export async function pushToBucket(
  session: Session,
  cluster: AirflowCluster,
  source: DagSource,
  files: FolderFile[],
  beforeRemoving: BeforeRemoving,
): Promise<Changes> {
  const access = await dagBucketOf(session, cluster, source);
  const others = foreignPrefixes(access, cluster);
  const isForeign = (key: string) =>
    [accessProbeKey, lossMarkerKey, pushMarkerKey].includes(key) ||
    others.some((prefix) => key.startsWith(prefix));

  let tunnelFault: unknown;
  const reachable = await fromOutside(session, access, (error) => (tunnelFault = error));
  return withBucket(reachable, session.signal, (bucket) =>
    mirror(bucket, files, isForeign, beforeRemoving, session.progress),
  ).catch((error: unknown) => {
    throw tunnelFault ?? error;
  });
}

async function mirror(
  bucket: Bucket,
  files: FolderFile[],
  isForeign: (key: string) => boolean,
  beforeRemoving: BeforeRemoving,
  progress: ProgressDisplay,
): Promise<Changes> {
  const etags = new Map<string, string>();
  for await (const { key, etag } of bucket.list()) etags.set(key, etag.replaceAll('"', ''));
  const wanted = new Set(files.map(({ path }) => path));
  const isMarker = (key: string) => key === '' || key.endsWith('/');
  const removed = [...etags.keys()].filter((key) => !wanted.has(key) && !isMarker(key) && !isForeign(key));
  await beforeRemoving(removed);
  const changed = await changedFiles(files, etags);

  // Half a push may import well, and would then pass the gate.
  const isMarked = changed.length + removed.length > 1 || etags.has(pushMarkerKey);
  if (isMarked) await bucket.put(pushMarkerKey, Buffer.from('plenum dags push has not finished.\n'));
  // Delete first, because in some stores a file blocks a folder of the same name.
  await inParallel(removed, parallelRequests, (key) => bucket.delete(key));
  let sent = 0;
  await inParallel(changed, parallelRequests, async ({ path, absolutePath }) => {
    await bucket.put(path, await readFile(absolutePath));
    if (++sent % 100 === 0) progress.detail(`${sent} of ${changed.length} files`);
  });
  if (isMarked) await unmark(bucket);
  return { written: changed.map(({ path }) => path).toSorted(), removed };
}

/** An ETag that is no MD5, as in an encrypted bucket, only costs an upload. */
async function changedFiles(files: FolderFile[], etags: Map<string, string>): Promise<FolderFile[]> {
  const changed: FolderFile[] = [];
  await inParallel(files, parallelRequests, async (file) => {
    const md5 = createHash('md5').update(await readFile(file.absolutePath));
    if (etags.get(file.path) !== md5.digest('hex')) changed.push(file);
  });
  return changed;
}

/** A key that may not delete empties the marker instead. */
function unmark(bucket: Bucket): Promise<void> {
  return bucket.delete(pushMarkerKey).catch((error: unknown) => {
    if (!isFault(error, connectionReasons.AccessDenied)) throw error;
    return bucket.put(pushMarkerKey, Buffer.alloc(0));
  });
}

/** The prefixes of task logs and other sources inside the DAG folder, which a push must not delete. */
function foreignPrefixes(dags: BucketAccess, cluster: AirflowCluster): string[] {
  const dagFolder = keyPrefix(dags.subPath);
  const placeOf = ({ s3, stacklandStorage }: Omit<Storage, 'type'> = {}): string[] => {
    const folder = keyPrefix((s3 ?? stacklandStorage)?.subPath);
    const inside =
      (s3?.bucket ?? stacklandStorage?.bucketRef) === dags.bucket && folder.startsWith(dagFolder);
    return inside ? [folder.slice(dagFolder.length)] : [];
  };
  return [
    ...placeOf(cluster.spec.taskLogs).map((prefix) => prefix || 'dag_id='),
    ...dagSourcesOf(cluster)
      .flatMap(({ spec }) => placeOf(spec.s3))
      .filter((prefix) => prefix !== ''),
  ];
}

/** A store inside Kubernetes is reached by port-forward. */
async function fromOutside(session: Session, access: BucketAccess, onError: (error: unknown) => void) {
  const inCluster = /^http:\/\/([-a-z0-9]+)\.([-a-z0-9]+)\.svc(?:\.[-.a-z0-9]*)?(?::(\d+))?(\/.*)?$/;
  const [, name, namespace, port = '80', path = ''] = inCluster.exec(access.endpointUrl ?? '') ?? [];
  if (!name) return access;
  const unavailable = new Outage(
    `The object store, Service ${name} in the namespace ${namespace}, has no pod that is ready on port ${port}.`,
    'Check its pods, then push again.',
  );
  const origin = await forwardService(
    session,
    { namespace, name, port: Number(port), unavailable },
    { onError },
  );
  return { ...access, endpointUrl: origin + path, forcePathStyle: true };
}
