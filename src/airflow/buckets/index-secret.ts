import type { Storage } from '../../api/airflow/storage.ts';
import { labels } from '../../api/labels.ts';
import { indexIn, indexKey, indexSecretName, type BackupIndex } from '../../backup-store/backup-index.ts';
import { sameJson } from '../../kube/json.ts';
import { secretData, type Ref, type Secret } from '../../kube/objects.ts';
import { secrets } from '../../kube/resources.ts';
import type { ControllerContext } from '../engine/context.ts';
import { ownerlessMetadata } from '../names.ts';
import { bucketOf } from './records.ts';

/** Writes the index beside the bucket's key, unless a Secret of the user's has that name. */
export async function writeIndex(
  { client, secrets: cache }: Pick<ControllerContext, 'client' | 'secrets'>,
  cluster: Ref,
  secret: Secret | undefined,
  index: BackupIndex,
): Promise<void> {
  if (sameJson(index, indexIn(secret)) || (secret && secret.metadata.labels?.[labels.managedBy] !== 'plenum'))
    return;
  // It has nothing left to say, and no key.
  if (secret && !bucketOf(secret) && index.backups.length === 0 && !index.deleted) {
    const { resourceVersion } = secret.metadata;
    await client.delete(secrets, secret.metadata, { preconditions: { resourceVersion } });
    return;
  }
  const changed = {
    metadata: ownerlessMetadata(cluster, 'backups-bucket'),
    data: secretData({ [indexKey]: JSON.stringify(index) }),
  };
  cache.remember(await client.apply(secrets, changed, { manager: 'plenum-backups' }));
}

/** A bucket that Plenum made, as any cluster of the namespace can name it. */
export function namedStorage({ name }: Ref, bucketRef: string, subPath?: string): Storage {
  return {
    type: 'stackland-storage',
    stacklandStorage: { bucketRef, accessKeyRef: indexSecretName(name), subPath },
  };
}
