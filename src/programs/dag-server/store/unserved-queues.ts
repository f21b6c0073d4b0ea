import { maxTasksPerQueue, maxUnservedQueues, type UnservedQueue, type UnservedQueues } from '../protocol.ts';
import { hasAirflowTables } from './airflow-tables.ts';
import type { Queryable } from './database.ts';

/** Airflow has an index on `state`, so this reads only the queued tasks, however long the history. */
export async function readUnservedQueues(db: Queryable, served: string[]): Promise<UnservedQueues> {
  if (!(await hasAirflowTables(db, ['task_instance']))) return { queues: [], queueCount: 0 };
  const rows = await db.query<UnservedQueue & { queueCount: number }>(
    `SELECT queue AS name, (array_agg(task ORDER BY task))[1:$2] AS tasks,
            count(*)::integer AS "taskCount", count(*) OVER ()::integer AS "queueCount"
     FROM (SELECT DISTINCT queue, dag_id || '.' || task_id AS task FROM task_instance
           WHERE state = 'queued' AND queue IS NOT NULL AND queue <> ALL($1)) AS waiting
     GROUP BY queue ORDER BY queue LIMIT $3`,
    [served, maxTasksPerQueue, maxUnservedQueues],
  );
  return {
    queues: rows.map(({ name, tasks, taskCount }) => ({ name, tasks, taskCount })),
    queueCount: rows[0]?.queueCount ?? 0,
  };
}
