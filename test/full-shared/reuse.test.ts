import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { hasFinished } from '../../src/kube/pod-state.ts';
import { edition, probeDags, soon, waitingRun } from '../support/airflow.ts';
import { localCluster } from '../support/local-cluster.ts';
import { neighbours, reuseDags } from '../support/reuse.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';
import { signalling } from '../support/warm-pods.ts';

let cluster: SharedAirflow;

const specWith = (reuse: object, rest = {}) => ({
  executor: { kubernetes: { warmPods: 1, reuse, resources: { limits: { memory: '1Gi' } }, ...rest } },
});
async function respecify(...settings: Parameters<typeof specWith>) {
  await cluster.respecify(specWith(...settings));
  await cluster.reaches('Ready', 'Ready');
}
const isGone = (name: string) =>
  soon(async () => expect((await cluster.pods()).map(({ metadata }) => metadata.name)).not.toContain(name));
const tries = async (run) => [(await run.task('left')).try_number, (await run.task('right')).try_number];

beforeAll(async () => {
  cluster = await sharedAirflow(await localCluster(), {
    dags: { ...probeDags, ...reuseDags },
    spec: specWith({}),
  });
  await cluster.parses('first');
});

test('a task that runs out of memory is told so, and its neighbours go on', async () => {
  const held = await neighbours(cluster);
  const greedy = await cluster.trigger('grow', randomUUID());
  expect(await greedy.end()).toBe('failed');
  expect(await greedy.task('grow')).toMatchObject({ hostname: held.pods[0] });
  await soon(async () => expect(await greedy.log('grow')).toContain('memory limit of 1Gi'));

  const crash = await cluster.trigger('crash', randomUUID());
  expect(await crash.end()).toBe('failed');
  await soon(async () => expect(await crash.log('crash')).toContain('The task was killed by SIGKILL.'));
  await held.open();
  expect([await held.end(), await tries(held)]).toEqual(['success', [1, 1]]);
});

test('clearing one task leaves its neighbour running', async () => {
  const held = await neighbours(cluster);
  const { dag_run_id } = await cluster.api('GET', held.path);
  const clearing = { dag_run_id, task_ids: ['left'], dry_run: false, only_failed: false };
  await cluster.api('POST', '/dags/neighbours/clearTaskInstances', clearing);
  await held.podOf('left', 2);
  await held.open();
  expect([await held.end(), await tries(held)]).toEqual(['success', [2, 1]]);
});

test('a process that a task leaves behind is killed', async () => {
  const run = await cluster.trigger('leftovers', randomUUID());
  expect(await run.end()).toBe('success');
  expect((await run.task('is_alive')).hostname).toBe((await run.task('abandon_process')).hostname);
  expect(await run.xcom('is_alive')).toBe(false);
});

test('runs of two snapshots share a pod, and each has its own code', async () => {
  const old = await waitingRun(cluster);
  await cluster.repository.commit(edition('second'));
  await cluster.parses('second');
  const fresh = await cluster.trigger('single', randomUUID());
  expect(await fresh.end()).toBe('success');
  await old.open();
  expect(await old.end()).toBe('success');
  expect(await fresh.xcom('look')).toMatchObject({ pod: old.pod, edition: 'second' });
  expect(await old.xcom('after')).toMatchObject({ pod: old.pod, edition: 'first' });
});

test('an eviction fails each of the pod’s tasks, with the cause and the log', async () => {
  const held = await neighbours(cluster);
  await cluster.evict(held.pods[0]);
  expect(await held.end()).toBe('failed');
  for (const task of ['left', 'right'])
    await soon(async () =>
      expect(await held.log(task)).toMatch(new RegExp(`${task} waits.*deleted or evicted`)),
    );
});

test('once an idle pod is gone, tasks go to another reused pod', async () => {
  const before = await cluster.trigger('single', randomUUID());
  expect(await before.end()).toBe('success');
  await cluster.kubectl('delete', 'pod', (await before.xcom('look')).pod, '--force', '--grace-period=0');
  const held = await neighbours(cluster);
  expect(held.pods).toEqual([expect.stringMatching(/^shared-task-/), held.pods[0]]);
  await held.open();
  expect([await held.end(), await tries(held)]).toEqual(['success', [1, 1]]);
});

test('a new scheduler adopts the tasks, and learns how they end', async () => {
  const held = await neighbours(cluster);
  const owner = async () =>
    (await cluster.pods('task')).find(({ metadata }) => metadata.name === held.pods[0])!.metadata.labels![
      'plenum.dev/scheduler'
    ];
  const first = await owner();
  await cluster.kubectl('delete', 'pod', '-l', 'app.kubernetes.io/component=scheduler', '--wait=false');
  await soon(async () => expect(await owner()).not.toBe(first));

  const { pid } = await held.task('left');
  await cluster.kubectl('exec', held.pods[0], '--', 'sh', '-c', `kill -9 ${pid}`);
  await soon(async () => expect(await held.task('left')).toMatchObject({ state: 'failed' }));
  expect(await held.log('left')).toContain('killed by SIGKILL');
  await held.open();
  await soon(async () => expect(await held.task('right')).toMatchObject({ state: 'success', try_number: 1 }));
  await isGone(held.pods[0]);
});

test('a pod that is killed while no scheduler runs fails its tasks, and none runs again', async () => {
  const held = await neighbours(cluster);
  await cluster.edit({ pause: true });
  await soon(async () => expect(await cluster.pods('scheduler')).toEqual([]));
  // Or the pause would complete, and delete the finished pod.
  await cluster.edit({ reconciliationPaused: true });
  await cluster.kubectl(...signalling(held.pods[0], 'KILL')).catch(() => undefined);
  await cluster.edit({ pause: false, reconciliationPaused: false });
  expect([await held.end(), await tries(held)]).toEqual(['failed', [1, 1]]);
  await soon(async () => expect(await held.log('right')).toMatch(/right waits.*killed by SIGKILL/));
});

test('a new template lets running tasks finish, and takes all new ones', async () => {
  const held = await neighbours(cluster);
  await respecify({}, { env: [{ name: 'KIND', value: 'new' }] });
  const row = await cluster.trigger('in_a_row', randomUUID());
  expect(await row.end()).toBe('success');
  expect(await row.xcom('step_0')).toMatchObject({ kind: 'new' });
  await held.open();
  expect([await held.end(), await tries(held)]).toEqual(['success', [1, 1]]);
  await isGone(held.pods[0]);
});

test('a pod takes `maxTasks` in all and `concurrency` at once, and goes after `idleFor`', async () => {
  await respecify({ maxTasks: 2 });
  const row = await cluster.trigger('in_a_row', randomUUID());
  expect(await row.end()).toBe('success');
  const pods = await Promise.all([0, 1, 2, 3].map(async (step) => (await row.xcom(`step_${step}`)).pod));
  expect(pods).toEqual([pods[0], pods[0], pods[2], pods[2]]);
  expect(pods[0]).not.toBe(pods[2]);

  await respecify({ concurrency: 1, idleFor: '3s' }, { warmPods: 0 });
  const held = await neighbours(cluster);
  expect(held.pods).toEqual([expect.stringMatching(/^shared-task-/), expect.stringMatching(/^shared-task-/)]);
  expect(held.pods[0]).not.toBe(held.pods[1]);
  await held.open();
  expect(await held.end()).toBe('success');
  await soon(async () =>
    expect(
      [...(await cluster.pods('task')), ...(await cluster.pods('warm'))].filter((pod) => !hasFinished(pod)),
    ).toEqual([]),
  );
});

test('a pause names the tasks that it waits for, and leaves no pod', async () => {
  await respecify({});
  const held = await neighbours(cluster);
  await cluster.edit({ pause: true });
  await soon(async () =>
    expect((await cluster.get()).status?.drain?.tasks).toEqual(['neighbours.left', 'neighbours.right']),
  );
  await soon(async () => expect(await cluster.pods('scheduler')).toEqual([]));
  await held.open();
  await cluster.reaches('Ready', 'Paused');
  await isGone(held.pods[0]);
  const states = `SELECT DISTINCT state FROM task_instance WHERE hostname = '${held.pods[0]}'`;
  expect(await cluster.sql(states)).toBe('success');
});
