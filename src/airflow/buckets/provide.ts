import type { Storage } from '../../api/airflow/storage.ts';
import { labels } from '../../api/labels.ts';
import type { PlatformSettings } from '../../api/platform.ts';
import { Fault, isFault } from '../../fault.ts';
import { includes, NameTakenError } from '../../kube/children.ts';
import { controllerOf, secretData, type Ref, type Secret } from '../../kube/objects.ts';
import { secrets } from '../../kube/resources.ts';
import type { BucketLocation } from '../../storage/location.ts';
import { storageReasons } from '../../storage/reasons.ts';
import type { ControllerContext, StepContext } from '../engine/context.ts';
import { nonBlocking, type StepOutcome } from '../engine/outcome.ts';
import { childMetadata, childName, ownerlessMetadata, type BucketPurpose } from '../names.ts';
import { keyIn, keyValues, ownerKey, usersOf } from './login.ts';
import { bucketReasons } from './reasons.ts';
import { bucketOf } from './records.ts';
import { ensureBucket } from './repair.ts';

const nearlyFull = 0.9;

/**
 * Resolves a storage block to a bucket. On the platform's store it creates the bucket if need be, repairs it from then
 * on, and writes its address and keys to the Secret `NAME-PURPOSE-bucket`, for pods, people and the CLI.
 */
export async function provideBucket(
  step: StepContext,
  purpose: BucketPurpose,
  storage: Storage,
): Promise<BucketLocation> {
  if (storage.s3) return storage.s3;
  const { cluster, controller } = step;
  if (!controller.settings.objectStore) {
    throw new Fault(
      storageReasons.NoObjectStore,
      'This platform has no object store. Use `type: s3`, or ask the platform admin to set one up.',
    );
  }
  const metadata = childMetadata(cluster, `${purpose}-bucket`, 'config');
  const { bucketRef, accessKeyRef = metadata.name, subPath } = storage.stacklandStorage ?? {};
  const bucket = bucketRef ?? (await madeBucket(step, purpose));
  // The CLI finds the store's address there.
  if (bucketRef && purpose.startsWith('dags'))
    await step.apply(secrets, {
      metadata,
      data: { ...secretData({ bucket }), ...addressOf(controller.settings) },
    });
  return { ...platformBucket(controller.settings, bucket, accessKeyRef), subPath };
}

export function platformBucket(
  { objectStore }: PlatformSettings,
  bucket: string,
  secret: string,
): BucketLocation {
  const { endpointUrl, region } = objectStore ?? {};
  return {
    bucket,
    endpointUrl,
    region,
    forcePathStyle: true,
    credentialsSecretRef: { name: secret, ...ownerKey },
  };
}

/** While the store is away, a bucket that has its keys is given all the same. */
async function madeBucket(step: StepContext, purpose: BucketPurpose): Promise<string> {
  const { cluster, controller } = step;
  const name = childName(cluster, `${purpose}-bucket`);
  const published = await step.secret(name);
  if (published && published.metadata.labels?.[labels.managedBy] !== 'plenum')
    throw new NameTakenError(
      `Secret ${name} already exists and is not Plenum's. Rename it, or name its bucket with bucketRef and accessKeyRef.`,
    );
  await recordPublishedKey(step, purpose, published);

  const fault = await step
    .check(`bucket of ${purpose}`, cluster.metadata.uid, (signal) =>
      ensureBucket(controller, cluster, purpose, signal),
    )
    .catch((error: unknown) => {
      if (!isFault(error)) throw error;
      return error;
    });
  const record = controller.buckets.find(cluster, purpose);
  if (!record || !usersOf(record).every((user) => keyIn(record, user)))
    throw fault ?? new Fault(storageReasons.StorageError, 'The bucket has no key yet.');
  step.keep(secrets, name);
  await publish(controller, cluster.metadata, purpose, record, published);
  return bucketOf(record);
}

/** Migrates a record of release 0.1.0, which left the key of logs and DAGs in the tenant's Secret alone. */
export async function recordPublishedKey(
  step: StepContext,
  purpose: BucketPurpose,
  published: Secret | undefined,
): Promise<void> {
  const { buckets } = step.controller;
  const [record, key] = [buckets.find(step.cluster, purpose), keyIn(published, ownerKey)];
  if (record && key && published && controllerOf(published) && !keyIn(record, ownerKey))
    await buckets.update(record, {}, keyValues(ownerKey, key));
}

/** The Secret has no owner, so that it stays for as long as the bucket does. */
export async function publish(
  { client, secrets: cache, settings }: Pick<ControllerContext, 'client' | 'secrets' | 'settings'>,
  cluster: Ref,
  purpose: BucketPurpose,
  record: Secret,
  published: Secret | undefined,
): Promise<void> {
  const metadata = ownerlessMetadata(cluster, `${purpose}-bucket`);
  const secret = { metadata, data: { ...record.data, ...addressOf(settings) } };
  if (!includes(published, secret) || published?.metadata.ownerReferences)
    cache.remember(await client.apply(secrets, secret));
}

function addressOf({ objectStore }: PlatformSettings): Record<string, string> {
  const { endpointUrl = '', region } = objectStore ?? {};
  return secretData({ 'endpoint-url': endpointUrl, ...(region && { region }) });
}

export function nearlyFullStore({ storeUsage }: ControllerContext, { s3 }: Storage): StepOutcome | undefined {
  if (s3 || (storeUsage.ratio ?? 0) <= nearlyFull) return undefined;
  const message =
    "The platform's store is over 90% full, and will soon take no more. Ask the platform admin to grow its volume.";
  return nonBlocking(bucketReasons.StoreNearlyFull, message);
}
