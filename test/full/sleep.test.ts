// Sleep on real pods. Each sleep takes a minute or more, so the tests share one cluster, in this order.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { shortestSpellMs, wakeTime } from '../../src/airflow/sleep/timing.ts';
import { timestamp } from '../../src/kube/clock.ts';
import { findCondition } from '../../src/kube/conditions.ts';
import { plenumNamespace } from '../../src/local/local-cluster.ts';
import { newAirflow, soon } from '../support/airflow.ts';
import { output } from '../support/kubernetes.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { asleep, awake, runsOf, sleepDags, sleepy } from '../support/sleep.ts';

let kubernetes: LocalKubernetes;
let cluster: Awaited<ReturnType<typeof newAirflow>>;

const minute = 60_000;
const inMinutes = (count: number) => new Date((Math.ceil(Date.now() / minute) + count) * minute);
const scaleOperator = (replicas: number) =>
  output(kubernetes.kubectl(['-n', plenumNamespace, 'scale', 'deployment/plenum', `--replicas=${replicas}`]));
const awakeMessage = async () => findCondition(await cluster.get(), 'Awake')?.message;

/** Minutes between runs that let it sleep, even if a wake takes twice as long as its last. A busy machine needs more. */
async function gapForSleep() {
  const now = Date.now();
  const lead = now - wakeTime(now, await asleep(cluster), 0);
  return Math.max(3, Math.ceil((2 * lead + 2 * shortestSpellMs) / minute));
}

beforeAll(async () => {
  kubernetes = await localCluster();
  cluster = await newAirflow(kubernetes, 'sleep', { dags: sleepDags(), spec: sleepy });
});

afterAll(() => scaleOperator(1));

test('a browser gets a waiting page and then Airflow, which an open tab does not keep awake', async () => {
  await asleep(cluster);
  const load = () => cluster.https('GET', '/', undefined, { accept: 'text/html' });
  expect(await load()).toMatchObject({ status: 503, body: expect.stringContaining('Airflow is waking up') });
  await soon(async () =>
    expect(await load()).toMatchObject({ status: 200, body: expect.stringContaining('id="root"') }),
  );
  await awake(cluster);

  const token = JSON.parse(
    (await cluster.logIn(await cluster.secret('admin', 'password'))).body,
  ).access_token;
  const tab = { referer: 'https://airflow.example/dags', authorization: `Bearer ${token}` };
  const answers = new Set<number>();
  await soon(async () => {
    answers.add((await cluster.https('GET', '/api/v2/dags', undefined, tab)).status);
    answers.add((await cluster.https('GET', '/api/v2/monitor/health')).status);
    expect((await cluster.get()).status?.phase).toBe('Sleeping');
  });
  expect([...answers]).toEqual([200, 503]);
});

test('a call to its Service is held and answered', async () => {
  await asleep(cluster);
  const script = `fetch('http://team-api-server.${cluster.namespace}:8080/api/v2/dags').then((it) => console.log(it.status))`;
  const inOperator = ['-n', plenumNamespace, 'exec', 'deployment/plenum', '--', 'node', '-e', script];
  // Airflow's own answer to a call with no token.
  expect((await output(kubernetes.kubectl(inOperator))).trim()).toBe('401');
  await awake(cluster);
});

test('a verb of the CLI wakes it, and it sleeps through a retry, a sensor’s pause and a deferred wait', async () => {
  await asleep(cluster);
  await cluster.plenum('run', 'team', 'waits');
  const { next } = await asleep(cluster);
  expect(next?.what).toMatch(/^(a retry of|the sensor|the deferred task) waits\./);

  await soon(async () => expect(await runsOf(cluster, 'waits')).toMatchObject([{ state: 'success' }]));
  const tries = await cluster.sql(
    `SELECT task_id, try_number FROM task_instance WHERE dag_id = 'waits' ORDER BY 1`,
  );
  expect(tries.split('\n')).toEqual(['deferred|1', 'retried|2', 'sensor|1']);
});

test('a changed spec wakes it, and only its database runs for the backup that is due', async () => {
  await asleep(cluster);
  const due = inMinutes(3);
  await cluster.edit({ database: { backup: { schedule: `${due.getUTCMinutes()} * * * *` } } });
  const { since } = await asleep(cluster);
  expect(await awakeMessage()).toContain(`Its database runs for a backup at ${timestamp(due.getTime())}.`);
  await soon(async () => expect((await cluster.get()).status?.sleep?.backedUp).toBe(true));
  expect((await asleep(cluster)).since).toBe(since);
  expect(await cluster.condition('BackedUp')).toMatchObject({ status: 'True' });
});

test(
  'a commit brings a schedule, and three runs in a row start from sleep, once each and on time',
  { timeout: 40 * minute },
  async () => {
    const gap = await gapForSleep();
    const times = [1, 2, 3].map((count) => inMinutes(count * gap + 1));
    const SCHEDULE = `${times.map((time) => time.getUTCMinutes()).join()} * * * *`;
    await cluster.repository.commit(
      sleepDags({ SCHEDULE, START: timestamp(Date.now()).replace('Z', '+00:00') }),
    );
    for (const [index, time] of times.entries()) {
      await soon(async () => expect((await asleep(cluster)).next?.at).toBe(timestamp(time.getTime())));
      await awake(cluster);
      await soon(async () => expect((await runsOf(cluster, 'scheduled'))[index]?.state).toBe('success'));
    }
    const runs = await runsOf(cluster, 'scheduled');
    expect(runs.map(({ dueAt }) => new Date(dueAt))).toEqual(times);
    // Airflow was serving before the last was due.
    expect(Date.parse((await cluster.get()).status!.sleep!.lastWake!.endedAt)).toBeLessThan(
      times[2]!.getTime(),
    );
  },
);

test('with the operator away at the wake time, the run that was due still runs, once', async () => {
  const gap = await gapForSleep();
  const [due, later] = [inMinutes(gap + 1), inMinutes(gap + 2)] as const;
  const SCHEDULE = `${due.getUTCMinutes()},${later.getUTCMinutes()} * * * *`;
  await cluster.repository.commit(
    sleepDags({ SCHEDULE, START: timestamp(Date.now()).replace('Z', '+00:00') }),
  );
  await soon(async () => expect((await asleep(cluster)).next?.at).toBe(timestamp(due.getTime())));
  await scaleOperator(0);
  // Without catchup, Airflow would by now go straight to the later one.
  await soon(() => expect(Date.now()).toBeGreaterThan(later.getTime()));
  await scaleOperator(1);
  await soon(async () => {
    const runs = (await runsOf(cluster, 'scheduled')).filter(({ dueAt }) => new Date(dueAt) >= due);
    expect(runs.map(({ dueAt, state }) => [new Date(dueAt), state])).toEqual(
      [due, later].map((time) => [time, 'success']),
    );
  });
});

test('a sleeping cluster is deleted with its last backup', async () => {
  await asleep(cluster);
  await cluster.plenum('delete', 'team', '--yes');
  expect(JSON.parse(await cluster.plenum('backups', 'team', '-o', 'json')).items[0]).toMatchObject({
    cause: 'deletion',
  });
});
