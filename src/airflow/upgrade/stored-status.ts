import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { findCondition } from '../../kube/conditions.ts';

/**
 * Migrates a status without `failures`, as release 0.1.0 wrote it. That recorded a failed backup or cleanup only in
 * its condition, and the Job may have expired since. The next status write stores the field.
 */
export function withMigratedStatus(cluster: AirflowCluster): AirflowCluster {
  const { status } = cluster;
  if (!status || status.failures) return cluster;
  const backedUp = findCondition(cluster, 'BackedUp');
  const cleaned = findCondition(cluster, 'HistoryCleaned');
  const newestBackup = status.backups?.newest?.[0]?.name;
  const failures = {
    backup:
      backedUp?.reason === 'BackupFailed' || backedUp?.reason === 'PruneFailed'
        ? ({ reason: backedUp.reason, message: backedUp.message, newestBackup } as const)
        : undefined,
    cleanup: cleaned?.reason === 'CleanupFailed' ? { message: cleaned.message } : undefined,
  };
  return { ...cluster, status: { ...status, failures } };
}
