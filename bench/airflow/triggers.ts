// The time to a task's first line, from each of the ways in which a run begins.
import { systemClock } from '../../src/kube/clock.ts';
import { messageOf } from '../../src/kube/errors.ts';
import type { Bench } from '../benchmark.ts';
import { poll, within } from '../waiting.ts';
import { assetName, cronPeriodSeconds, oneTask } from './dags.ts';
import {
  completeRun,
  dagPath,
  knownDag,
  lookEveryMs,
  runPath,
  seconds,
  succeeded,
  taskTimes,
  type DagRun,
  type TaskTimes,
} from './runs.ts';
import type { System } from './system.ts';

const cronDag = 'cron-trigger';
const cronPeriodMs = cronPeriodSeconds * 1000;

/** A scheduler that sleeps a second in each loop needs three loops to pass over the missed times. */
const cronLeadMs = 5000;

/** One run gives both figures. */
export async function apiTrigger(
  bench: Bench,
  system: System,
): Promise<{ fromRequest: number; fromQueued: number }> {
  // This also opens the tunnel that the timed request uses.
  await knownDag(bench, system, oneTask.plain);
  const requested = Date.now() / 1000;
  const run = await completeRun(bench, system, oneTask.plain);
  const { queued, firstLine } = await onlyTask(bench, system, run);
  return { fromRequest: firstLine - requested, fromQueued: firstLine - queued };
}

export async function assetTrigger(bench: Bench, system: System): Promise<number> {
  const { api } = system;
  const dagId = 'asset-trigger';
  await knownDag(bench, system, dagId);
  const { id } = await poll(bench, 200, async () => {
    const { assets } = await api<{ assets: { id: number; name: string }[] }>(bench, 'GET', '/api/v2/assets');
    return assets.find(({ name }) => name === assetName);
  });
  const since = Date.now();
  const event = await api<{ timestamp: string }>(bench, 'POST', '/api/v2/assets/events', { asset_id: id });
  await systemClock.sleep(lookEveryMs, bench.signal);
  const run = await succeeded(bench, system, await firstRunSince(bench, system, dagId, since));
  return (await onlyTask(bench, system, run)).firstLine - seconds(event.timestamp);
}

/** The DAG is unpaused for one cron time. */
export async function cronTrigger(bench: Bench, system: System): Promise<number> {
  const setPaused = (is_paused: boolean): Promise<unknown> =>
    system.api(bench, 'PATCH', `${dagPath(cronDag)}?update_mask=is_paused`, { is_paused });
  await knownDag(bench, system, cronDag);
  let due = (Math.floor(Date.now() / cronPeriodMs) + 1) * cronPeriodMs;
  if (due - Date.now() < cronLeadMs) {
    await systemClock.sleep(due - Date.now() + 50, bench.signal);
    due += cronPeriodMs;
  }
  await fillMissedTimes(bench, system, due);

  const since = Date.now();
  await setPaused(false);
  let run: DagRun;
  try {
    await systemClock.sleep(due + lookEveryMs - Date.now(), bench.signal);
    run = await succeeded(bench, system, await firstRunSince(bench, system, cronDag, since));
  } finally {
    await setPaused(true);
  }
  if (Date.parse(run.run_after) !== due)
    throw new Error(`The first run was for ${run.run_after}, not ${new Date(due).toISOString()}.`);
  return (await onlyTask(bench, system, run)).firstLine - due / 1000;
}

/**
 * Once unpaused, a DAG at once runs the time that it last noted and the latest that it missed, and the sample wouldn't
 * start from idle. The scheduler skips a time that has a run, so each gets one that is already over.
 */
async function fillMissedTimes(bench: Bench, system: System, due: number): Promise<void> {
  const dag = await knownDag<{ next_dagrun_logical_date: string | null }>(bench, system, cronDag);
  const times = new Set([Date.parse(dag.next_dagrun_logical_date ?? ''), due - cronPeriodMs]);
  for (const time of [...times].filter((each) => each < due)) {
    const logical_date = new Date(time).toISOString();
    try {
      const run = await system.api<DagRun>(bench, 'POST', `${dagPath(cronDag)}/dagRuns`, { logical_date });
      await system.api(bench, 'PATCH', runPath(run), { state: 'success' });
    } catch (error) {
      // The last sample ran at that time.
      if (!messageOf(error).includes('answered 409')) throw error;
    }
  }
}

function firstRunSince(bench: Bench, { api }: System, dagId: string, since: number): Promise<DagRun> {
  const newest = `${dagPath(dagId)}/dagRuns?order_by=-id&limit=3`;
  return within(bench, 60, (limited) =>
    poll(limited, lookEveryMs, async () => {
      const { dag_runs } = await api<{ dag_runs: DagRun[] }>(limited, 'GET', newest);
      return dag_runs.findLast(({ queued_at }) => Date.parse(queued_at) >= since);
    }),
  );
}

async function onlyTask(bench: Bench, system: System, run: DagRun): Promise<TaskTimes> {
  const [task] = await taskTimes(bench, system, run);
  if (!task) throw new Error(`The run ${run.dag_run_id} has no task.`);
  return task;
}
