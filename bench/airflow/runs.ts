// Starting a run, waiting for its end, and reading its times from Airflow's records.
import { systemClock } from '../../src/kube/clock.ts';
import { messageOf } from '../../src/kube/errors.ts';
import { pods } from '../../src/kube/resources.ts';
import type { Bench } from '../benchmark.ts';
import { poll, within } from '../waiting.ts';
import type { System } from './system.ts';

export interface DagRun {
  dag_id: string;
  dag_run_id: string;
  state: string;
  run_after: string;
  queued_at: string;
  end_date: string;
}

/** In seconds since the epoch. The pods and the benchmark share one clock. */
export interface TaskTimes {
  queued: number;
  running: number;
  firstLine: number;
  ended: number;
}

export const longestRunSeconds = 600;

/** The times come from Airflow's records, so the benchmark can look seldom, and so disturb little. */
export const lookEveryMs = 1000;

export const seconds = (time: string): number => Date.parse(time) / 1000;
export const dagPath = (dagId: string): string => `/api/v2/dags/${dagId}`;
export const runPath = ({ dag_id, dag_run_id }: DagRun): string =>
  `${dagPath(dag_id)}/dagRuns/${encodeURIComponent(dag_run_id)}`;

export function knownDag<T extends object>(bench: Bench, { api }: System, dagId: string): Promise<T> {
  return poll(bench, 200, () => api<T>(bench, 'GET', dagPath(dagId)));
}

export function trigger(bench: Bench, { api }: System, dagId: string): Promise<DagRun> {
  return api<DagRun>(bench, 'POST', `${dagPath(dagId)}/dagRuns`, { logical_date: null });
}

/** Triggers a DAG that Airflow knows, and waits for its success. */
export async function completeRun(bench: Bench, system: System, dagId: string): Promise<DagRun> {
  const run = await trigger(bench, system, dagId);
  await systemClock.sleep(lookEveryMs, bench.signal);
  return succeeded(bench, system, run);
}

export async function succeeded(bench: Bench, system: System, started: DagRun): Promise<DagRun> {
  const path = runPath(started);
  try {
    const run = await within(bench, longestRunSeconds, (limited) =>
      poll(limited, lookEveryMs, async () => {
        const current = await system.api<DagRun>(limited, 'GET', path);
        return ['success', 'failed'].includes(current.state) && current;
      }),
    );
    if (run.state === 'success') return run;
    throw new Error(`The run failed after ${(seconds(run.end_date) - seconds(run.queued_at)).toFixed(0)} s.`);
  } catch (cause) {
    bench.signal.throwIfAborted();
    throw new Error(`${messageOf(cause)} ${await abandon(bench, system, path)}`, { cause });
  }
}

/** Of a finished run of at most 100 tasks, in the order in which they were queued. */
export async function taskTimes(bench: Bench, { api }: System, run: DagRun): Promise<TaskTimes[]> {
  type Instance = Record<'task_id' | 'queued_when' | 'start_date' | 'end_date', string>;
  const path = `${runPath(run)}/taskInstances`;
  const { task_instances } = await api<{ task_instances: Instance[] }>(bench, 'GET', `${path}?limit=100`);
  const times: TaskTimes[] = [];
  for (const { task_id, queued_when, start_date, end_date } of task_instances) {
    // Airflow's list of XComs has no values.
    const { value } = await api<{ value: number }>(
      bench,
      'GET',
      `${path}/${task_id}/xcomEntries/return_value`,
    );
    times.push({
      queued: seconds(queued_when),
      running: seconds(start_date),
      firstLine: value,
      ended: seconds(end_date),
    });
  }
  return times.toSorted((a, b) => a.queued - b.queued);
}

/** Ends a run and its pods, and says how far it came. */
async function abandon(bench: Bench, { api, namespace }: System, path: string): Promise<string> {
  for (const { metadata } of await bench.client.list(pods, { namespace, labelSelector: 'dag_id' }))
    await bench.client.delete(pods, metadata, { gracePeriodSeconds: 1 });
  const count = async (query: string): Promise<number> =>
    (await api<{ total_entries: number }>(bench, 'GET', `${path}/taskInstances${query}`)).total_entries;
  return poll(bench, 1000, async () => {
    await api(bench, 'PATCH', path, { state: 'failed' });
    return `${await count('?state=success')} of ${await count('')} tasks succeeded.`;
  });
}
