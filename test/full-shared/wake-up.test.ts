import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { packagePath } from '../../src/package-root.ts';
import { soon } from '../support/airflow.ts';
import { localCluster } from '../support/local-cluster.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';

const dags = { 'wake_up.py': readFileSync(packagePath('test/full-shared/dags/wake_up.py'), 'utf8') };

// Left to itself, a scheduler now sleeps for half a minute, so a step that takes a few seconds has been woken.
const scheduler = {
  scheduler_idle_sleep_time: 28,
  orphaned_tasks_check_interval: 300,
  trigger_timeout_check_interval: 300,
  task_instance_heartbeat_timeout_detection_interval: 300,
  scheduler_health_check_threshold: 300,
};
const wokenSeconds = 4;
const secondsBetween = (from: string, to: string) => (Date.parse(to) - Date.parse(from)) / 1000;

/** The seconds from each event of a new run to the scheduler's answer. */
async function delaysOfRun(cluster: SharedAirflow) {
  const run = await cluster.trigger('producer', randomUUID());
  expect(await run.end()).toBe('success');
  const { queued_at } = await cluster.api('GET', run.path);
  const [first, nothing, deferred, last] = await Promise.all(
    ['first', 'nothing', 'deferred', 'last'].map(run.task),
  );
  const consumer = await soon(async () => {
    const { dag_runs } = await cluster.api('GET', '/dags/consumer/dagRuns?order_by=-run_after&limit=1');
    expect(dag_runs[0].queued_at > last.start_date).toBe(true);
    // Or its steps would wake the scheduler for the next run.
    expect(dag_runs[0].state).toBe('success');
    return dag_runs[0];
  });
  return {
    run: secondsBetween(queued_at, first.queued_when),
    task: secondsBetween(first.end_date, nothing.end_date),
    // The triggerer itself ends this task.
    trigger: secondsBetween(deferred.end_date, last.queued_when),
    asset: secondsBetween(last.end_date, consumer.queued_at),
  };
}

describe.for([
  { name: 'two schedulers', spec: { components: { scheduler: { replicas: 2 } } } },
  { name: 'Celery', spec: { executor: { celery: {} } } },
])('with $name', ({ spec }) => {
  let cluster: SharedAirflow;
  beforeAll(async () => {
    cluster = await sharedAirflow(await localCluster(), { dags, spec: { ...spec, config: { scheduler } } });
    // Until the name of the schedulers gives the new ones.
    await (await cluster.trigger('producer', randomUUID())).end();
  });

  test('a new run, a task’s end, a trigger and an asset each wake the scheduler', async () => {
    // In turn, since one run would wake the scheduler for another.
    const runs = [await delaysOfRun(cluster), await delaysOfRun(cluster), await delaysOfRun(cluster)];
    // A busy machine stalls a step now and then, and a timer sometimes hides a missing signal. Neither happens in most runs.
    for (const step of ['run', 'task', 'trigger', 'asset'] as const) {
      const woken = runs.filter((delays) => delays[step] >= 0 && delays[step] < wokenSeconds);
      expect(woken.length, `${step} in ${JSON.stringify(runs)}`).toBeGreaterThanOrEqual(2);
    }
  });

  test('so does a cron time', async () => {
    const since = new Date().toISOString();
    await cluster.api('PATCH', '/dags/ticking', { is_paused: false });
    const runs = await soon(async () => {
      const { dag_runs } = await cluster.api('GET', `/dags/ticking/dagRuns?run_after_gte=${since}`);
      expect(dag_runs.length).toBeGreaterThanOrEqual(3);
      return dag_runs;
    });
    await cluster.api('PATCH', '/dags/ticking', { is_paused: true });
    for (const { run_after, queued_at } of runs)
      expect(secondsBetween(run_after, queued_at)).toBeLessThan(wokenSeconds);
  });
});
