import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import type { FailuresStatus } from '../../api/airflow/failures.ts';
import type { DatabaseStatus } from '../../programs/dag-server/protocol.ts';

export type Loss = NonNullable<FailuresStatus['databaseLost']>;

/** Why the database doesn't hold the cluster's history. Undefined if it does, or if there was none. */
export function lossOf(
  { spec, status }: AirflowCluster,
  { id }: { id: string | undefined },
  seen: DatabaseStatus | undefined,
): Loss | undefined {
  const { database: claim, history } = status?.completed ?? {};
  if (claim && claim !== id) return { message: "The database's volume was replaced." };
  const known = status?.failures?.databaseLost;
  const where = spec.database.external && { database: id };
  if (!history || !seen) return known && { ...where, ...known };
  if (seen.historyId === history) return undefined;
  const message = seen.historyId ? 'The database was replaced by another.' : 'The database is empty.';
  return { message, ...where, ...known };
}
