import type { RestoreFrom } from '../../api/airflow/database.ts';
import { keyPrefix } from '../../storage/location.ts';
import { runJob } from '../children/job.ts';
import { finishPod } from '../children/revision.ts';
import { applyServiceAccount, coreRule } from '../children/service-account.ts';
import type { Database } from '../database/step.ts';
import type { StepContext } from '../engine/context.ts';
import { waiting, type StepOutcome } from '../engine/outcome.ts';
import { childMetadata } from '../names.ts';
import { fernetKeyRef } from '../pod/database-access.ts';
import { stepReasons } from '../reasons.ts';
import { backupBucket } from './bucket.ts';
import { restorePod } from './pods.ts';

/** Returns undefined once the database holds the backup. Until then, returns the outcome to report. */
export async function restore(
  step: StepContext,
  database: Database,
  { storage, backup }: RestoreFrom,
): Promise<StepOutcome | undefined> {
  const { cluster, controller } = step;
  const bucket = await backupBucket(step, database, storage);

  const fernetKey = { ...fernetKeyRef(cluster), namespace: cluster.metadata.namespace ?? '' };
  const ownKey = cluster.spec.fernetKeySecretRef;
  if (ownKey && !cluster.status?.completed?.fernetKey)
    return waiting(stepReasons.Waiting, `Waiting for the fernet key in the Secret "${ownKey.name}".`);
  await applyServiceAccount(step, childMetadata(cluster, 'restore', 'restore'), {
    annotations: cluster.spec.serviceAccountAnnotations?.backup,
    rules: [{ ...coreRule('secrets', 'get', ...(ownKey ? [] : ['patch'])), resourceNames: [fernetKey.name] }],
  });

  const origin = `s3://${bucket.bucket}/${keyPrefix(bucket.subPath)}${backup ?? ''}`;
  const request = { verb: 'fetch', bucket, backup, origin, fernetKey } as const;
  return runJob(step, {
    role: 'restore',
    cause: origin,
    template: await finishPod(step, restorePod({ cluster, settings: controller.settings }, request)),
    whileRunning: waiting(
      stepReasons.Restoring,
      `Restoring ${backup ? `the backup "${backup}"` : 'the newest backup'}.`,
    ),
  });
}
