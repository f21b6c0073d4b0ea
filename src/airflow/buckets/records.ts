import { randomBytes } from 'node:crypto';
import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { labels, standardLabels } from '../../api/labels.ts';
import type { PlatformSettings } from '../../api/platform.ts';
import type { KubeClient } from '../../kube/client.ts';
import { tolerate } from '../../kube/errors.ts';
import { keyOf, refOf, secretData, secretValue, type Ref } from '../../kube/objects.ts';
import { secrets } from '../../kube/resources.ts';
import type { Runtime } from '../../kube/runtime.ts';
import { objectStoreAccess } from '../../platform/object-store.ts';
import type { AccessKey } from '../../storage/location.ts';
import { PlatformStore } from '../../storage/platform-store.ts';
import type { BucketPurpose } from '../names.ts';

// Each bucket that Plenum makes is first recorded in the operator's namespace, where no tenant can point the record at
// another bucket. Only recorded buckets are ever deleted, and only once a cluster's deletion has released them.

interface Platform {
  client: KubeClient;
  settings: PlatformSettings;
}

const releasedLabel = 'plenum.dev/bucket-released';
const recordPrefix = (cluster: AirflowCluster) => `bucket-${cluster.metadata.uid}-`;

function recordOf({ settings }: Platform, cluster: AirflowCluster, purpose: BucketPurpose): Ref {
  return { namespace: settings.namespace, name: recordPrefix(cluster) + purpose };
}

async function storeOf({ client, settings }: Platform): Promise<PlatformStore> {
  const access = await objectStoreAccess(client, settings);
  if (!access) throw new Error('The platform has no object store.');
  return new PlatformStore(access);
}

/** Makes the cluster's bucket, or finds it again, and issues a new key that is confined to it. */
export async function makeBucket(
  platform: Platform,
  cluster: AirflowCluster,
  purpose: BucketPurpose,
): Promise<AccessKey & { bucket: string }> {
  const ref = recordOf(platform, cluster, purpose);
  const record =
    (await platform.client.get(secrets, ref)) ??
    (await platform.client.create(secrets, {
      metadata: {
        ...ref,
        labels: standardLabels('plenum', 'plenum', 'bucket'),
        annotations: { 'plenum.dev/made-for': keyOf(cluster.metadata) },
      },
      // Unguessable, because the bundled store lets any key copy from a bucket whose name it knows.
      data: secretData({ bucket: `plenum-${purpose.split('.')[0]}-${randomBytes(16).toString('hex')}` }),
    }));
  const bucket = secretValue(record, 'bucket') ?? '';
  const store = await storeOf(platform);
  await store.ensureBucket(bucket);
  const key = await store.grant({ bucket, user: bucket });
  if (purpose === 'backups') {
    // Keep a copy of the key. The tenant's is deleted with its namespace, which is just when backups are needed.
    const data = secretData({ 'access-key-id': key.accessKeyId, 'secret-access-key': key.secretAccessKey });
    await platform.client.patch(secrets, ref, { data });
  }
  return { bucket, ...key };
}

/** Marks all but the backups' bucket for removal. That runs apart, so a cluster can be deleted while the store is down. */
export async function releaseBuckets(platform: Platform, cluster: AirflowCluster): Promise<void> {
  const { client, settings } = platform;
  // Listed, because the spec no longer names the sources that were removed from it.
  const records = await client.list(secrets, {
    namespace: settings.namespace,
    labelSelector: `${labels.component}=bucket`,
  });
  const retained = recordOf(platform, cluster, 'backups').name;
  for (const { metadata } of records) {
    if (!metadata.name.startsWith(recordPrefix(cluster)) || metadata.name === retained) continue;
    const patch = { metadata: { labels: { [releasedLabel]: 'true' } } };
    await client.patch(secrets, metadata, patch).catch(tolerate(404));
  }
}

export function startBucketRemoval(runtime: Runtime, settings: PlatformSettings): void {
  const { client } = runtime;
  const released = runtime.informer(secrets, { namespace: settings.namespace, labelSelector: releasedLabel });
  const queue = runtime.queue('bucket', async (key) => {
    const bucket = secretValue(released.get(refOf(key)), 'bucket');
    if (!bucket) return;
    await (await storeOf({ client, settings })).remove({ bucket, user: bucket });
    await client.delete(secrets, refOf(key));
  });
  released.onChange(({ object }) => queue.add(keyOf(object.metadata)));
}
