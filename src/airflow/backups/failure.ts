import type { FailuresStatus } from '../../api/airflow/failures.ts';

type BackupFailure = FailuresStatus['backup'];

interface Observed {
  stored: BackupFailure;
  newestBackup: string | undefined;
  /** Of a Job that failed after the newest backup. */
  jobError?: string | undefined;
  /** From the report of a backup that has just finished. */
  pruneError?: string | undefined;
}

/** A failure holds until there is a newer backup, even after its Job has expired. */
export function currentFailure({ stored, newestBackup, jobError, pruneError }: Observed): BackupFailure {
  if (jobError) return { reason: 'BackupFailed', message: jobError, newestBackup };
  if (pruneError)
    return {
      reason: 'PruneFailed',
      message: `The backup is whole, but old ones stay. ${pruneError}`,
      newestBackup,
    };
  return stored?.newestBackup === newestBackup ? stored : undefined;
}
