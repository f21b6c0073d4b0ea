import type { AirflowApi } from '../airflow/rest.ts';
import { Failure } from '../failure.ts';
import type { Session } from '../session.ts';
import { abridged } from '../terminal.ts';
import { waitFor } from '../wait.ts';
import { failureOf } from './failure.ts';
import { Holds } from './holds.ts';
import { tasksOf } from './lookup.ts';
import { hasEnded, nameOf, runPath, type DagRun, type FinishedRun, type TaskInstance } from './model.ts';

const outcomes: Record<string, 'good' | 'bad' | 'warning'> = {
  success: 'good',
  failed: 'bad',
  skipped: 'warning',
  upstream_failed: 'warning',
  up_for_retry: 'warning',
};
/** Looking for a hold takes several requests, and most waits are over sooner. */
const holdsEveryMs = 3000;

/** What `--wait` does: follows the run, and fails unless it succeeds. */
export async function awaitSuccess(
  session: Session,
  airflow: AirflowApi,
  run: DagRun,
  seconds: number,
): Promise<void> {
  const { output } = session;
  const finished = await followRun(session, airflow, run, seconds);
  if (output.format) await output.data(finished);
  if (finished.state === 'failed') throw await failureOf(airflow, finished);
  if (!output.format) output.text(`The run ${run.dag_run_id} of ${run.dag_id} succeeded.`);
}

/** Shows each task as it goes, and what holds those that wait, until the run ends either way. */
export async function followRun(
  session: Session,
  airflow: AirflowApi,
  run: DagRun,
  seconds: number,
): Promise<FinishedRun> {
  const { progress } = session;
  progress.step(`Running ${run.dag_id} as ${run.dag_run_id}`);
  const shown = new Set<string>();
  let standstill: { states: string; since: number; hold?: string | undefined } | undefined;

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
    if (hasEnded(current)) return { ...current, task_instances: tasks };

    const active = tasks.filter(({ state }) => state && !outcomes[state]);
    const states = abridged(
      active.map((task) => `${nameOf(task)}: ${task.state}`),
      5,
    ).join(', ');
    const since = performance.now();
    if (states !== standstill?.states) standstill = { states, since };
    else if (since - standstill.since >= holdsEveryMs)
      standstill = { states, since, hold: await new Holds(session, airflow).ofAny(current, active) };
    progress.detail(
      [states, standstill.hold && `waiting because ${standstill.hold}`].filter(Boolean).join('; '),
    );
    return undefined;
  };
  const timedOut = () =>
    new Failure(
      `The run ${run.dag_run_id} has not ended in time${standstill?.hold ? `. It waits because ${standstill.hold}` : '.'}`,
      'It goes on in Airflow. Raise --timeout to wait longer.',
    );
  const finished = await waitFor(check, { seconds, timedOut, everyMs: 1000, progress });
  if (finished.state === 'failed') progress.fail();
  return finished;
}

function summaryOf(task: TaskInstance): string {
  const where =
    task.hostname && task.duration !== null ? ` (${task.duration.toFixed(1)}s on ${task.hostname})` : '';
  return `${nameOf(task)}: ${task.state?.replaceAll('_', ' ')}${where}`;
}
