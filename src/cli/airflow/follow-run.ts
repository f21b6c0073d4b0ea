import { Failure } from '../failure.ts';
import type { ProgressDisplay } from '../progress.ts';
import { waitFor } from '../wait.ts';
import { runPath, type DagRun } from './dag-run.ts';
import type { AirflowApi } from './rest.ts';

export interface TaskInstance {
  task_id: string;
  map_index: number;
  state: string | null;
  try_number: number;
  hostname: string | null;
  duration: number | null;
}

export type FinishedRun = DagRun & { task_instances: TaskInstance[] };

const outcomes: Record<string, 'good' | 'bad' | 'warning'> = {
  success: 'good',
  failed: 'bad',
  skipped: 'warning',
  upstream_failed: 'warning',
  up_for_retry: 'warning',
};
const mostNamed = 5;

/** Shows each task as it goes, until the run ends either way. */
export async function followRun(
  progress: ProgressDisplay,
  airflow: AirflowApi,
  run: DagRun,
  seconds: number,
): Promise<FinishedRun> {
  progress.step(`Running ${run.dag_id} as ${run.dag_run_id}`);
  const shown = new Set<string>();
  const check = async () => {
    // Read the run before its tasks, so that a finished run is shown with their final states.
    const current = await airflow.call<DagRun>('GET', runPath(run));
    const tasks = await tasksOf(airflow, run);
    for (const task of tasks) {
      const outcome = outcomes[task.state ?? ''];
      const key = `${nameOf(task)} ${task.try_number} ${task.state}`;
      if (outcome && !shown.has(key)) progress.event(outcome, summaryOf(task));
      shown.add(key);
    }
    if (current.state === 'success' || current.state === 'failed')
      return { ...current, task_instances: tasks };
    const active = tasks.filter(({ state }) => state && !outcomes[state]);
    progress.detail(abridged(active.map((task) => `${nameOf(task)}: ${task.state}`)).join(', '));
    return undefined;
  };
  const timedOut = () =>
    new Failure(
      `The run ${run.dag_run_id} has not ended in time.`,
      'It goes on in Airflow. Raise --timeout to wait longer.',
    );
  const finished = await waitFor(check, { seconds, timedOut, everyMs: 1000, progress });
  if (finished.state === 'failed') progress.fail();
  return finished;
}

/** Names the tasks that failed, each with the cause of its death, or its exception if its log is still there. */
export async function failureOf(airflow: AirflowApi, run: FinishedRun, nextStep: string): Promise<Failure> {
  const failed = run.task_instances.filter(({ state }) => state === 'failed');
  const lines = await Promise.all(
    failed.map(async (task, index) => {
      const lookups = index < mostNamed ? [deathOf, exceptionOf] : [];
      const causes = await Promise.all(
        lookups.map((look) => look(airflow, run, task).catch(() => undefined)),
      );
      const cause = causes.filter(Boolean).join(' ');
      return `The task ${nameOf(task)} failed${cause ? `: ${cause}` : '.'}`;
    }),
  );
  return new Failure(
    [`The run ${run.dag_run_id} of ${run.dag_id} failed.`, ...abridged(lines)].join('\n'),
    nextStep,
  );
}

async function tasksOf(airflow: AirflowApi, run: DagRun): Promise<TaskInstance[]> {
  const tasks: TaskInstance[] = [];
  for (;;) {
    const path = `${runPath(run)}/taskInstances?order_by=id&limit=100&offset=${tasks.length}`;
    const page = await airflow.call<{ task_instances: TaskInstance[]; total_entries: number }>('GET', path);
    tasks.push(...page.task_instances);
    if (page.task_instances.length === 0 || tasks.length >= page.total_entries) return tasks;
  }
}

/** The scheduler writes this entry of the audit log for a try that could not report its own end. */
async function deathOf(airflow: AirflowApi, run: DagRun, task: TaskInstance): Promise<string | undefined> {
  const query = new URLSearchParams({
    event: 'task died',
    dag_id: run.dag_id,
    run_id: run.dag_run_id,
    task_id: task.task_id,
    map_index: String(task.map_index),
    try_number: String(task.try_number),
  });
  type Events = { event_logs: { extra: string | null }[] };
  return (
    (await airflow.call<Events>('GET', `/api/v2/eventLogs?${query.toString()}`)).event_logs.at(-1)?.extra ??
    undefined
  );
}

async function exceptionOf(
  airflow: AirflowApi,
  run: DagRun,
  task: TaskInstance,
): Promise<string | undefined> {
  type Log = { content: { error_detail?: { exc_type: string; exc_value: string }[] }[] };
  const instance = `${runPath(run)}/taskInstances/${encodeURIComponent(task.task_id)}`;
  const { content } = await airflow.call<Log>(
    'GET',
    `${instance}/logs/${task.try_number}?map_index=${task.map_index}`,
  );
  const exception = content.findLast(({ error_detail }) => error_detail)?.error_detail?.[0];
  return exception && `${exception.exc_type}: ${exception.exc_value.slice(0, 500)}`;
}

function nameOf({ task_id, map_index }: TaskInstance): string {
  return map_index < 0 ? task_id : `${task_id}[${map_index}]`;
}

function summaryOf(task: TaskInstance): string {
  const where =
    task.hostname && task.duration !== null ? ` (${task.duration.toFixed(1)}s on ${task.hostname})` : '';
  return `${nameOf(task)}: ${task.state?.replaceAll('_', ' ')}${where}`;
}

function abridged(items: string[]): string[] {
  const more = items.length - mostNamed;
  return more > 0 ? [...items.slice(0, mostNamed), `and ${more} more`] : items;
}
