import type { Storage } from '../../api/airflow/storage.ts';
import { Fault } from '../../fault.ts';
import { databaseJobReasons } from '../../programs/database-job/protocol.ts';
import { resolveLocation, type BucketLocation } from '../../storage/location.ts';
import { provideBucket } from '../buckets/provide.ts';
import type { Database } from '../database/step.ts';
import type { StepContext } from '../engine/context.ts';

/** The bucket for a backup or a restore. Throws a Fault if the settings can't work. */
export async function backupBucket(
  step: StepContext,
  database: Pick<Database, 'onlyPooled'>,
  storage: Storage,
): Promise<BucketLocation> {
  // pg_dump empties its session's search_path, and a transaction pooler would hand that session on to Airflow.
  if (database.onlyPooled) {
    throw new Fault(
      databaseJobReasons.DirectConnectionNeeded,
      "The database is behind a pooler, through which a backup or restore could break Airflow's sessions. Set spec.database.external.directSecretRef to a URI of the server itself, or of a pooler in session mode.",
    );
  }
  const bucket = await provideBucket(step, 'backups', storage);
  await resolveLocation(bucket, step.readSecret);
  return bucket;
}
