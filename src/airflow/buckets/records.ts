// Each bucket that Plenum makes is first recorded in the operator's namespace, where no tenant can point the record at
// another bucket. Only recorded buckets are ever repaired or deleted. A record outlives its cluster, and passes to the
// next one of that namespace and name.
import { randomBytes } from 'node:crypto';
import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { labels, ownerlessLabels } from '../../api/labels.ts';
import type { PlatformSettings } from '../../api/platform.ts';
import type { KubeClient } from '../../kube/client.ts';
import type { Informer } from '../../kube/informer.ts';
import { keyOf, secretData, secretValue, type Secret } from '../../kube/objects.ts';
import { secrets } from '../../kube/resources.ts';
import type { Runtime } from '../../kube/runtime.ts';
import type { BucketPurpose } from '../names.ts';

const recordAnnotations = {
  /** As `NAMESPACE/NAME`. */
  madeFor: 'plenum.dev/made-for',
  /** The uid of the cluster that took it over. */
  usedBy: 'plenum.dev/used-by',
  /** Set while its cluster is deleted. */
  expiresAt: 'plenum.dev/expires-at',
  /** The backup that its cluster's deletion took. */
  lastBackup: 'plenum.dev/last-backup',
  /** When the store was last found to have lost the bucket. */
  lostAt: 'plenum.dev/lost-at',
  /** Logs that were written after this expire with their runs. */
  logsExpireFrom: 'plenum.dev/logs-expire-from',
} as const;

/** Has the bucket deleted at once, with all that it holds. */
export const releasedLabel = 'plenum.dev/bucket-released';

type Notes = Partial<Record<keyof typeof recordAnnotations, string | null>>;

export function noteOf(record: Secret | undefined, note: keyof Notes): string | undefined {
  return record?.metadata.annotations?.[recordAnnotations[note]];
}

export const bucketOf = (secret: Secret | undefined): string => secretValue(secret, 'bucket') ?? '';

/** A record's name is `bucket-UID-PURPOSE`. */
export const purposeOf = ({ metadata }: Secret): BucketPurpose => metadata.name.slice(44) as BucketPurpose;

const userOf = (record: Secret): string => noteOf(record, 'usedBy') ?? record.metadata.name.slice(7, 43);

export class BucketRecords {
  readonly cache: Informer<Secret>;
  readonly #client: KubeClient;
  readonly #namespace: string;

  constructor(runtime: Runtime, { namespace }: PlatformSettings) {
    this.#client = runtime.client;
    this.#namespace = namespace;
    this.cache = runtime.informer(secrets, {
      namespace,
      labelSelector: `${labels.component}=bucket,${labels.managedBy}=plenum`,
      indexBy: (record) => noteOf(record, 'madeFor'),
    });
  }

  of(cluster: AirflowCluster): Secret[] {
    return this.#namesakes(cluster).filter((record) => userOf(record) === cluster.metadata.uid);
  }

  find(cluster: AirflowCluster, purpose: BucketPurpose): Secret | undefined {
    return this.of(cluster).find((record) => purposeOf(record) === purpose);
  }

  async create(cluster: AirflowCluster, purpose: BucketPurpose): Promise<Secret> {
    const metadata = {
      namespace: this.#namespace,
      name: `bucket-${cluster.metadata.uid}-${purpose}`,
      labels: ownerlessLabels('bucket'),
      annotations: { [recordAnnotations.madeFor]: keyOf(cluster.metadata) },
    };
    const data = secretData({ bucket: `plenum-${purpose.split('.')[0]}-${randomBytes(16).toString('hex')}` });
    const record =
      (await this.#client.get(secrets, metadata)) ?? (await this.#client.create(secrets, { metadata, data }));
    if (record.metadata.labels?.[releasedLabel])
      throw new Error(`The bucket of ${metadata.name} is being deleted.`);
    return this.cache.remember(record);
  }

  /** A note of null is removed. */
  async update(record: Secret, notes: Notes, values: Record<string, string> = {}): Promise<Secret> {
    const changed = Object.entries(notes).filter(
      ([note, text]) => (noteOf(record, note as keyof Notes) ?? null) !== text,
    );
    if (
      changed.length === 0 &&
      Object.entries(values).every(([key, value]) => secretValue(record, key) === value)
    )
      return record;
    const annotations = Object.fromEntries(
      changed.map(([note, text]) => [recordAnnotations[note as keyof Notes], text]),
    );
    const patch = { metadata: { annotations }, data: secretData(values) };
    return this.cache.remember(await this.#client.patch(secrets, record.metadata, patch));
  }

  /** Takes over the buckets of a deleted cluster of this name, which then no longer expire. */
  async adopt(cluster: AirflowCluster, backupsSecret: Secret | undefined): Promise<void> {
    for (const record of this.#namesakes(cluster)) {
      // Backups that someone asked for stay past the expiry. Only their Secret shows that they are this team's.
      const isInherited = noteOf(record, 'expiresAt')
        ? cancelsExpiry(cluster, record)
        : bucketOf(record) === bucketOf(backupsSecret);
      if (isInherited && !this.find(cluster, purposeOf(record)))
        await this.update(record, { usedBy: cluster.metadata.uid, expiresAt: null, lastBackup: null });
    }
  }

  #namesakes({ metadata }: AirflowCluster): Secret[] {
    return this.cache.indexed(keyOf(metadata)).filter((record) => !record.metadata.labels?.[releasedLabel]);
  }
}

export function cancelsExpiry({ metadata }: AirflowCluster, record: Secret): boolean {
  return (
    metadata.uid !== userOf(record) &&
    (metadata.creationTimestamp ?? '') < (noteOf(record, 'expiresAt') ?? '')
  );
}
