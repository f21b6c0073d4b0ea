// Airflow's DAGs, runs and task instances, as its REST API has them.

export interface Dag {
  dag_id: string;
  bundle_name: string | null;
  timetable_summary: string | null;
  is_paused: boolean;
  is_stale: boolean;
  has_import_errors: boolean;
  last_parsed_time: string | null;
  max_active_runs: number | null;
  max_active_tasks: number;
}

export const runStates = ['queued', 'running', 'success', 'failed'] as const;
export const runTypes = [
  'scheduled',
  'manual',
  'backfill',
  'asset_triggered',
  'operator_triggered',
  'asset_materialization',
] as const;

export interface RunRef {
  dag_id: string;
  dag_run_id: string;
}

export interface DagRun extends RunRef {
  state: (typeof runStates)[number];
  run_type: string;
  run_after: string;
  start_date: string | null;
  end_date: string | null;
}

export interface TaskInstance extends RunRef {
  task_id: string;
  map_index: number;
  state: string | null;
  try_number: number;
  hostname: string | null;
  pool: string;
  pool_slots: number;
  queue: string | null;
  start_date: string | null;
  end_date: string | null;
  duration: number | null;
}

export type FinishedRun = DagRun & { task_instances: TaskInstance[] };

export const dagPath = (dagId: string): string => `/api/v2/dags/${encodeURIComponent(dagId)}`;

export const runPath = ({ dag_id, dag_run_id }: RunRef): string =>
  `${dagPath(dag_id)}/dagRuns/${encodeURIComponent(dag_run_id)}`;

/** Of all its map indexes. */
export const taskPath = (task: RunRef & { task_id: string }): string =>
  `${runPath(task)}/taskInstances/${encodeURIComponent(task.task_id)}`;

export const instancePath = (task: TaskInstance): string =>
  task.map_index < 0 ? taskPath(task) : `${taskPath(task)}/${task.map_index}`;

export function nameOf({ task_id, map_index }: TaskInstance): string {
  return map_index < 0 ? task_id : `${task_id}[${map_index}]`;
}

export function hasEnded({ state }: { state: string | null }): boolean {
  return ['success', 'failed', 'skipped', 'upstream_failed', 'removed'].includes(state ?? '');
}
