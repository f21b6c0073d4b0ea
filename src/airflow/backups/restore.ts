import type { RestoreFrom } from '../../api/airflow/database.ts';
import { keyPrefix, resolveLocation } from '../../storage/location.ts';
import { applyServiceAccount, coreRule } from '../children/service-account.ts';
import { runJob } from '../children/job.ts';
import { childMetadata } from '../names.ts';
import { waiting, type StepOutcome } from '../engine/outcome.ts';
import type { StepContext } from '../engine/context.ts';
import { fernetKeyRef } from '../pod/database-access.ts';
import { restorePod } from './pods.ts';
import { provideBucket } from '../buckets/provide.ts';
import { finishPod } from '../children/workload.ts';
import { requireDirectConnection } from '../database/external.ts';

/** Returns nothing once the database holds the backup, and until then why not. */
export async function restore(
  step: StepContext,
  { storage, backup }: RestoreFrom,
): Promise<StepOutcome | undefined> {
  const { cluster, controller } = step;
  await requireDirectConnection(step);
  const bucket = await provideBucket(step, 'backups', storage);
  await resolveLocation(bucket, step.readSecret);

  const fernetKey = { ...fernetKeyRef(cluster), namespace: cluster.metadata.namespace ?? '' };
  const theirs = cluster.spec.fernetKeySecretRef;
  if (theirs && !cluster.status?.completed?.fernetKey)
    return waiting('Waiting', `Waiting for the fernet key in the Secret "${theirs.name}".`);
  await applyServiceAccount(step, childMetadata(cluster, 'restore', 'restore'), {
    annotations: cluster.spec.serviceAccountAnnotations?.backup,
    rules: [{ ...coreRule('secrets', 'get', ...(theirs ? [] : ['patch'])), resourceNames: [fernetKey.name] }],
  });

  const origin = `s3://${bucket.bucket}/${keyPrefix(bucket.subPath)}${backup ?? ''}`;
  const order = { verb: 'fetch', bucket, backup, origin, fernetKey } as const;
  return runJob(step, {
    role: 'restore',
    cause: origin,
    template: await finishPod(step, restorePod({ cluster, settings: controller.settings }, order)),
    whileRunning: waiting(
      'Restoring',
      `Restoring ${backup ? `the backup "${backup}"` : 'the newest backup'}.`,
    ),
  });
}
