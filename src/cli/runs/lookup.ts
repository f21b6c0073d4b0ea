import { commandFor } from '../airflow/cluster.ts';
import type { AirflowApi } from '../airflow/rest.ts';
import { Failure } from '../failure.ts';
import { dagPath, nameOf, runPath, type Dag, type DagRun, type RunRef, type TaskInstance } from './model.ts';

export async function getDag(airflow: AirflowApi, dagId: string): Promise<Dag> {
  const dag = await airflow.find<Dag>(dagPath(dagId));
  if (dag) return dag;
  const known = await someDagIds(airflow);
  throw new Failure(
    `Airflow has no DAG "${dagId}".`,
    known.length > 0 ? `It has: ${known.join(', ')}.` : undefined,
  );
}

export async function someDagIds(airflow: AirflowApi): Promise<string[]> {
  return (await airflow.list<Dag>('/api/v2/dags', 'dags', {}, 20)).map(({ dag_id }) => dag_id);
}

/** The run of that id, or else the one that was made last. */
export async function getRun(airflow: AirflowApi, dagId: string, runId?: string): Promise<DagRun> {
  await getDag(airflow, dagId);
  const [run] =
    runId === undefined
      ? await newestRuns(airflow, dagId, {}, 1)
      : [await airflow.find<DagRun>(runPath({ dag_id: dagId, dag_run_id: runId }))];
  if (run) return run;
  throw runId === undefined
    ? new Failure(
        `${dagId} has not run yet.`,
        `Start it with \`${commandFor(airflow.cluster, 'run', dagId)}\`.`,
      )
    : new Failure(
        `${dagId} has no run "${runId}".`,
        `\`${commandFor(airflow.cluster, 'runs', dagId)}\` lists its runs.`,
      );
}

/** Of all DAGs, if none is named. */
export function newestRuns(
  airflow: AirflowApi,
  dagId: string | undefined,
  filters: Record<string, string | string[] | undefined>,
  limit: number,
): Promise<DagRun[]> {
  return airflow.list(`${dagPath(dagId ?? '~')}/dagRuns`, 'dag_runs', { ...filters, order_by: '-id' }, limit);
}

/** Of all its tasks, or of one. */
export async function tasksOf(airflow: AirflowApi, run: RunRef, task_id?: string): Promise<TaskInstance[]> {
  const path = `${runPath(run)}/taskInstances`;
  const byName = new Map<string, TaskInstance>();
  // A retry gives an instance a new id. Between two pages, that repeats it and hides another.
  for (let reads = 1; ; reads++) {
    const read = await airflow.list<TaskInstance>(path, 'task_instances', { task_id, order_by: 'id' });
    for (const task of read) byName.set(nameOf(task), task);
    if (byName.size >= read.length || reads === 5) return [...byName.values()];
  }
}

/** What the last entry of that kind in a try's audit log says. The scheduler writes there what a task can't log. */
export async function auditEntry(
  airflow: AirflowApi,
  task: TaskInstance,
  event: 'task died' | 'waiting for a pod',
): Promise<string | undefined> {
  const { dag_id, dag_run_id: run_id, task_id, map_index, try_number } = task;
  const query = { event, dag_id, run_id, task_id, map_index, try_number, order_by: '-when' };
  const [entry] = await airflow.list<{ extra: string | null }>('/api/v2/eventLogs', 'event_logs', query, 1);
  return entry?.extra ?? undefined;
}
