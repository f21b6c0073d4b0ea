import type { Storage } from '../../api/airflow/storage.ts';
import { labels } from '../../api/labels.ts';
import { Fault } from '../../fault.ts';
import { NameTakenError } from '../../kube/children.ts';
import { secretData, secretValue, type Metadata, type Secret } from '../../kube/objects.ts';
import { secrets } from '../../kube/resources.ts';
import type { BucketLocation } from '../../storage/location.ts';
import { storageReasons } from '../../storage/reasons.ts';
import type { StepContext } from '../engine/context.ts';
import { childMetadata, type BucketPurpose } from '../names.ts';
import { makeBucket } from './records.ts';

const standardKeys = { accessKeyIdPath: 'access-key-id', secretAccessKeyPath: 'secret-access-key' };

/**
 * Resolves a storage block to a bucket. On the platform's store it creates the bucket if need be, and writes its
 * address and key to the Secret `NAME-PURPOSE-bucket`, for people and the CLI.
 */
export async function provideBucket(
  step: StepContext,
  purpose: BucketPurpose,
  storage: Storage,
): Promise<BucketLocation> {
  if (storage.s3) return storage.s3;

  const store = step.controller.settings.objectStore;
  if (!store) {
    throw new Fault(
      storageReasons.NoObjectStore,
      'This platform has no object store. Use `type: s3`, or ask the platform admin to set one up.',
    );
  }
  const { endpointUrl, region } = store;
  const { bucketRef, accessKeyRef, subPath } = storage.stacklandStorage ?? {};
  const metadata = childMetadata(step.cluster, `${purpose}-bucket`, 'config');

  const address = { 'endpoint-url': endpointUrl, ...(region && { region }) };

  let bucket = bucketRef;
  if (purpose === 'backups') {
    bucket ??= await retainedBucket(step, metadata, address);
  } else {
    const values = bucket ? { bucket } : await bucketLogin(step, purpose, step.child(secrets, metadata.name));
    await step.apply(secrets, { metadata, data: secretData({ ...values, ...address }) });
    bucket = values.bucket;
  }
  const credentialsSecretRef = { name: accessKeyRef ?? metadata.name, ...standardKeys };
  return { bucket, endpointUrl, region, subPath, forcePathStyle: true, credentialsSecretRef };
}

/** Its Secret has no owner, so that backups can be found after the cluster is gone. A later cluster of this name uses it too. */
async function retainedBucket(
  step: StepContext,
  metadata: Metadata,
  address: Record<string, string>,
): Promise<string> {
  const { cluster, controller } = step;
  const secret = await step.secret(metadata.name);
  if (secret && secret.metadata.labels?.[labels.managedBy] !== 'plenum')
    throw new NameTakenError(
      `Secret ${metadata.name} already exists and is not Plenum's. Rename it, or name its bucket with bucketRef and accessKeyRef.`,
    );
  const values = await bucketLogin(step, 'backups', secret);
  const data = secretData({ ...values, ...address });
  if (Object.entries(data).some(([key, value]) => secret?.data?.[key] !== value)) {
    const { namespace } = cluster.metadata;
    controller.secrets.remember(
      await controller.client.apply(secrets, { metadata: { ...metadata, namespace }, data }),
    );
  }
  return values.bucket;
}

/** Calls the store only if the Secret is incomplete, because issuing a new key revokes the old one. */
async function bucketLogin(
  step: StepContext,
  purpose: BucketPurpose,
  secret: Secret | undefined,
): Promise<Record<'bucket' | 'access-key-id' | 'secret-access-key', string>> {
  const [bucket, id, key] = ['bucket', 'access-key-id', 'secret-access-key'].map((name) =>
    secretValue(secret, name),
  );
  if (bucket && id && key) return { bucket, 'access-key-id': id, 'secret-access-key': key };

  const made = await makeBucket(step.controller, step.cluster, purpose);
  return {
    bucket: made.bucket,
    'access-key-id': made.accessKeyId,
    'secret-access-key': made.secretAccessKey,
  };
}
