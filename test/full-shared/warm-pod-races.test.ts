// Claims that cross another scheduler's, or the end of their pod.
import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { pods } from '../../src/kube/resources.ts';
import { soon } from '../support/airflow.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';
import { fullPool, podOfRun, signalling, warmDags } from '../support/warm-pods.ts';

let kubernetes: LocalKubernetes;
let cluster: SharedAirflow;

beforeAll(async () => {
  kubernetes = await localCluster();
  // With one task for each turn of its loop, neither scheduler takes all of a run.
  const scheduler = { replicas: 2, env: [{ name: 'AIRFLOW__SCHEDULER__MAX_TIS_PER_QUERY', value: '1' }] };
  cluster = await sharedAirflow(kubernetes, { dags: warmDags, spec: { components: { scheduler } } });
  await cluster.parses('first');
});

test('no two tasks share a pod while two schedulers draw on the pool', async () => {
  const pool = await fullPool(cluster);
  const run = await cluster.trigger('several', randomUUID());
  expect(await run.end()).toBe('success');
  const { task_instances: instances } = await cluster.api('GET', `${run.path}/taskInstances`);
  const hosts = instances.map(({ hostname }) => hostname);
  expect(new Set(hosts).size).toBe(4);
  expect(hosts).toEqual(expect.arrayContaining(pool));
  expect(instances.map(({ try_number }) => try_number)).toEqual(Array(4).fill(1));
});

test('a warm pod that is killed or deleted just after its claim costs no task and no try', async () => {
  // A stopped process can be claimed and sent its task, but can't begin it.
  const pool = await fullPool(cluster);
  await Promise.all(pool.map((pod) => cluster.kubectl(...signalling(pod, 'STOP'))));
  const ids = [randomUUID(), randomUUID()];
  const runs = await Promise.all(ids.map((id) => cluster.trigger('one', id)));
  const [killed, deleted] = await Promise.all(ids.map(async (id) => (await podOfRun(cluster, id)).metadata));
  expect([killed.name, deleted.name].toSorted()).toEqual(pool.toSorted());

  await kubernetes.kubectl(['-n', cluster.namespace, ...signalling(killed.name, 'KILL')]);
  await kubernetes.client.delete(pods, deleted, { gracePeriodSeconds: 0 });
  for (const run of runs) {
    expect(await run.end()).toBe('success');
    expect(await run.task('report')).toMatchObject({
      try_number: 1,
      hostname: expect.stringMatching(/^one-report-/),
    });
  }
  await soon(async () => expect(await cluster.pods('task')).toEqual([]));
});

test('a warm pod that is killed just before its claim costs no task and no try', async () => {
  const pool = await fullPool(cluster);
  await Promise.all(pool.map((pod) => cluster.kubectl(...signalling(pod, 'STOP'))));
  const [run] = await Promise.all([
    cluster.trigger('one', randomUUID()),
    ...pool.map((pod) => kubernetes.kubectl(['-n', cluster.namespace, ...signalling(pod, 'KILL')])),
  ]);
  expect(await run.end()).toBe('success');
  const { try_number, hostname } = await run.task('report');
  expect(try_number).toBe(1);
  expect(pool).not.toContain(hostname);
});
