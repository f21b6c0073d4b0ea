import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import type { DatabaseStatus } from '../../programs/dag-server/protocol.ts';

/** Why the database doesn't hold the cluster's history. Undefined if it does, or if there was none. */
export function lossOf(
  { status }: AirflowCluster,
  { id }: { id: string | undefined },
  seen: DatabaseStatus | undefined,
): string | undefined {
  const { database: claim, history } = status?.completed ?? {};
  if (claim && claim !== id) return "The database's volume was replaced.";
  if (!history || !seen) return status?.failures?.databaseLost?.message;
  // A URI that led elsewhere by mistake may have been corrected.
  if (seen.historyId === history) return undefined;
  return (
    status?.failures?.databaseLost?.message ??
    (seen.historyId ? 'The database was replaced by another.' : 'The database is empty.')
  );
}
