import type { RestoreFrom } from '../../api/airflow/database.ts';
import { keyPrefix, resolveLocation } from '../../storage/location.ts';
import { applyIdentity, coreRule } from '../identity.ts';
import { runJob } from '../job.ts';
import { childMetadata } from '../names.ts';
import { waiting, type Outcome } from '../outcome.ts';
import type { Pass } from '../pass.ts';
import { fernetKeyRef } from '../pods/database-access.ts';
import { restorePod } from '../pods/database-jobs.ts';
import { provideBucket } from '../storage/provide.ts';
import { finishPod } from '../workload.ts';
import { requireDirectConnection } from './external.ts';

/** Returns nothing once the database holds the backup, and until then why not. */
export async function restore(pass: Pass, { storage, backup }: RestoreFrom): Promise<Outcome | undefined> {
  const { cluster, world } = pass;
  await requireDirectConnection(pass);
  const bucket = await provideBucket(pass, 'backups', storage);
  await resolveLocation(bucket, pass.readSecret);

  const fernetKey = { ...fernetKeyRef(cluster), namespace: cluster.metadata.namespace ?? '' };
  const theirs = cluster.spec.fernetKeySecretRef;
  if (theirs && !cluster.status?.completed?.fernetKey)
    return waiting('Waiting', `Waiting for the fernet key in the Secret "${theirs.name}".`);
  await applyIdentity(pass, childMetadata(cluster, 'restore', 'restore'), {
    annotations: cluster.spec.serviceAccountAnnotations?.backup,
    rules: [{ ...coreRule('secrets', 'get', ...(theirs ? [] : ['patch'])), resourceNames: [fernetKey.name] }],
  });

  const origin = `s3://${bucket.bucket}/${keyPrefix(bucket.subPath)}${backup ?? ''}`;
  const order = { verb: 'fetch', bucket, backup, origin, fernetKey } as const;
  return runJob(pass, {
    role: 'restore',
    cause: origin,
    template: await finishPod(pass, restorePod({ cluster, settings: world.settings }, order)),
    meanwhile: waiting('Restoring', `Restoring ${backup ? `the backup "${backup}"` : 'the newest backup'}.`),
  });
}
