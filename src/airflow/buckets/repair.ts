import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { isFault } from '../../fault.ts';
import { timestamp } from '../../kube/clock.ts';
import type { Secret } from '../../kube/objects.ts';
import { connectionReasons } from '../../net/reasons.ts';
import { lossMarkerKey, withBucket } from '../../storage/bucket.ts';
import { storageReasons } from '../../storage/reasons.ts';
import type { ControllerContext } from '../engine/context.ts';
import type { BucketPurpose } from '../names.ts';
import { keyIn, keyValues, ownerKey, storeOf, usersOf } from './login.ts';
import { bucketReasons } from './reasons.ts';
import { bucketOf } from './records.ts';

const repairable = [
  storageReasons.BucketNotFound,
  connectionReasons.AuthenticationFailed,
  connectionReasons.AccessDenied,
];

/** Makes the cluster's bucket and its keys, or whichever of them the store has lost. */
export async function ensureBucket(
  controller: ControllerContext,
  cluster: AirflowCluster,
  purpose: BucketPurpose,
  signal: AbortSignal,
): Promise<void> {
  const { buckets, clock, events } = controller;
  const known = buckets.find(cluster, purpose);
  if (known && (await keysWork(controller, known, signal))) return;

  const store = await storeOf(controller);
  let record = known ?? (await buckets.create(cluster, purpose));
  const bucket = bucketOf(record);
  if (!(await store.hasBucket(bucket, signal))) {
    const wasInUse = keyIn(record, ownerKey) !== undefined;
    if (wasInUse) record = await buckets.update(record, { lostAt: timestamp(clock.now()) });
    await store.ensureBucket(bucket, signal);
    if (wasInUse && purpose.startsWith('dags'))
      await store.withBucket({ bucket }, signal, (objects) => objects.put(lossMarkerKey, Buffer.alloc(0)));
    if (wasInUse) {
      const message = `The platform's store has lost the bucket of this cluster's ${purpose}, with all that it held. It was made again.`;
      events.record(cluster, { type: 'Warning', reason: bucketReasons.BucketRemade.name, message });
    }
  }
  for (const user of usersOf(record))
    record = await buckets.update(
      record,
      {},
      keyValues(user, await store.grant(user, keyIn(record, user), signal)),
    );
}

/** Asks with the cluster's own keys, so that all is well without the admin's. */
async function keysWork(
  { settings }: ControllerContext,
  record: Secret,
  signal: AbortSignal,
): Promise<boolean> {
  const { endpointUrl, region } = settings.objectStore ?? {};
  try {
    for (const user of usersOf(record)) {
      const credentials = keyIn(record, user);
      if (!credentials) return false;
      const access = { endpointUrl, region, credentials, bucket: user.bucket, forcePathStyle: true };
      await withBucket(access, signal, (bucket) => bucket.check('read'));
    }
    return true;
  } catch (error) {
    if (repairable.some((reason) => isFault(error, reason))) return false;
    throw error;
  }
}
