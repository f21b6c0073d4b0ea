import { keptVersions, rejectedVersions, type History } from '../gate/history.ts';
import { hasAirflowTables } from './airflow-tables.ts';
import { dropUnusedBlobs } from './blobs.ts';
import type { Queryable } from './database.ts';

export interface Retention {
  /** How long a snapshot stays after it was last current, since Airflow may be about to record it. */
  graceSeconds: number;
  /** How many of each source's last live snapshots stay, for rollbacks. */
  keptLive: number;
}

/**
 * Drops the snapshots that neither the retention nor Airflow's tables keep, and returns how many. Call it in a write
 * transaction. `unsaved` has the histories, by bundle, that this transaction is about to store and needs room for:
 * their rejected revisions get no grace.
 */
export async function pruneSnapshots(
  db: Queryable,
  { graceSeconds, keptLive }: Retention,
  unsaved: Record<string, History> = {},
): Promise<number> {
  // Without Airflow's tables, as in the middle of a restore, nothing is known to be unused.
  if (!(await hasAirflowTables(db, ['dag_run', 'task_instance', 'dag_version', 'dag', 'dag_bundle'])))
    return 0;
  const saved = await db.query<{ history: History }>(
    'SELECT history::json FROM plenum.revisions WHERE bundle <> ALL($1)',
    [Object.keys(unsaved)],
  );
  const histories = [...saved.map(({ history }) => history), ...Object.values(unsaved)];
  // Airflow never deletes a DAG's old versions, so they count only while a run uses them.
  const dropped = await db.query(
    `DELETE FROM plenum.snapshot AS s
     WHERE retired_at <= clock_timestamp() - make_interval(secs => CASE WHEN version = ANY($3) THEN 0 ELSE $1 END)
       AND version <> ALL($2)
       AND NOT EXISTS (SELECT FROM dag_bundle WHERE version = s.version AND active IS NOT FALSE)
       AND NOT EXISTS (SELECT FROM dag WHERE bundle_version = s.version)
       AND NOT EXISTS (
         SELECT FROM dag_version AS v WHERE bundle_version = s.version
           AND (id IN (SELECT dag_version_id FROM task_instance UNION SELECT created_dag_version_id FROM dag_run)
             OR NOT EXISTS (SELECT FROM dag_version WHERE dag_id = v.dag_id AND version_number > v.version_number)))
       AND NOT EXISTS (SELECT FROM dag_run WHERE bundle_version = s.version)
     RETURNING 1`,
    [
      graceSeconds,
      histories.flatMap((history) => keptVersions(history, keptLive)),
      Object.values(unsaved).flatMap(rejectedVersions),
    ],
  );
  if (dropped.length > 0) await dropUnusedBlobs(db);
  return dropped.length;
}
