// Changes to a cluster while it runs tasks, under Celery and with two API servers.
import { beforeAll, expect, test } from 'vitest';
import { namespaces, pods } from '../../src/kube/resources.ts';
import { probeDags, soon, waitingRun } from '../support/airflow.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { sharedAirflow, sharedNamespace, type SharedAirflow } from '../support/shared-airflow.ts';

let kubernetes: LocalKubernetes;
let team: SharedAirflow;

const group = { concurrency: 2 };
const spec = {
  components: { apiServer: { replicas: 2 } },
  executor: { celery: { workerGroups: { default: group, heavy: { ...group, queues: ['heavy'] } } } },
};
const editGroups = (workerGroups: object) => team.edit({ executor: { celery: { workerGroups } } });

beforeAll(async () => {
  kubernetes = await localCluster();
  team = await sharedAirflow(kubernetes, { dags: probeDags, spec });
});

test('a worker that is rolled in mid-task finishes it, and its log stays in S3; a removed group goes', async () => {
  const run = await waitingRun(team);
  await editGroups({ default: { env: [{ name: 'ROLL', value: 'now' }] }, heavy: null });
  await soon(async () => {
    const stopping = (await team.pods('worker')).filter(({ metadata }) => metadata.deletionTimestamp);
    expect(stopping.map(({ metadata }) => metadata.name)).toEqual([run.pod]);
  });
  await run.open();
  expect(await run.end()).toBe('success');
  expect(await run.task('wait')).toMatchObject({ try_number: 1 });
  expect((await run.xcom('wait')).pod).toBe(run.pod);

  await soon(async () => expect(await team.pods('worker')).toHaveLength(1));
  expect(await run.log('wait')).toMatch(/s3:\/\/.*waiting in/);
});

test('no request fails while the API servers roll', async () => {
  await team.reaches('Ready', 'Ready');
  const failures: string[] = [];
  const rolling = new AbortController();
  const deadline = Date.now() + 300_000;
  let requests = 0;
  const load = (async () => {
    for (; !rolling.signal.aborted && Date.now() < deadline; requests++)
      await team.api('GET', '/pools').catch((error: Error) => failures.push(error.message));
  })();

  const before = (await team.pods('api-server')).map(({ metadata }) => metadata.name);
  await team.edit({ components: { apiServer: { env: [{ name: 'ROLL', value: 'now' }] } } });
  await soon(async () => {
    const pods = await team.pods('api-server');
    expect(pods.filter(({ metadata }) => before.includes(metadata.name))).toEqual([]);
  }).finally(() => rolling.abort());
  await load;
  expect(failures).toEqual([]);
  expect(requests).toBeGreaterThan(20);
});

test('a drain takes one API server at a time', async () => {
  const allowed = () =>
    team.kubectl('get', 'pdb', 'shared-api-server', '-o', 'jsonpath={.status.disruptionsAllowed}');
  await soon(async () => expect(await allowed()).toBe('1'));
  await team.evict((await team.pods('api-server'))[0].metadata.name);
  expect(await allowed()).toBe('0');
  await soon(async () => expect(await allowed()).toBe('1'));
});

test('a pause lets a running task finish, and the run goes on after a resume', async () => {
  const run = await waitingRun(team);
  await team.edit({ pause: true, components: null });
  await team.reaches('ComponentsReady', 'Draining');
  await soon(async () => expect(await team.pods('scheduler')).toEqual([]));
  await run.open();
  await team.reaches('Ready', 'Paused');
  expect(await team.pods('worker')).toEqual([]);

  await team.edit({ pause: false });
  await team.reaches('Ready', 'Ready');
  expect(await run.end()).toBe('success');
  expect(await run.task('wait')).toMatchObject({ try_number: 1 });
});

test('a busy worker keeps to a grace period that is shortened while it stops', async () => {
  const run = await waitingRun(team);
  const worker = { namespace: sharedNamespace, name: run.pod };
  await kubernetes.client.delete(pods, worker);
  await soon(async () =>
    expect(await team.kubectl('logs', run.pod)).toContain('once the running tasks have ended'),
  );

  await kubernetes.client.delete(pods, worker, { gracePeriodSeconds: 1 });
  await soon(async () => expect(await kubernetes.client.get(pods, worker)).toBeUndefined());
  await team.api('PATCH', run.path, { state: 'failed' });
});

test('a switch to pods in mid-run goes on scheduling, runs each task once, and prunes all of Celery', async () => {
  const run = await waitingRun(team);
  await team.edit({ executor: { celery: null, kubernetes: { warmPods: 0 } } });
  await soon(async () => expect((await team.get()).status!.drain?.tasks).toEqual(['gated.wait']));
  const meanwhile = await team.trigger('single', `meanwhile-${Date.now()}`);
  expect(await meanwhile.end()).toBe('success');
  expect((await meanwhile.xcom('look')).pod).toMatch(/^single-look-/);
  await run.open();
  await team.reaches('Ready', 'Ready');
  expect(await run.end()).toBe('success');
  expect(await run.task('wait')).toMatchObject({ try_number: 1 });
  expect((await run.xcom('after')).pod).toMatch(/^gated-after-/);

  const kinds = 'all,secret,sa,role,rolebinding,pdb,networkpolicy';
  await soon(async () =>
    expect(
      await team.kubectl('get', kinds, '-l', 'app.kubernetes.io/component in (worker,broker)', '-o', 'name'),
    ).toBe(''),
  );
});

test('a namespace is deleted in minutes, though a worker that was told to stop is busy', async () => {
  await team.respecify({ executor: { celery: {} } });
  await team.reaches('Ready', 'Ready');
  const run = await waitingRun(team);
  await kubernetes.client.delete(pods, { namespace: sharedNamespace, name: run.pod });
  await team.edit({ database: { deletionPolicy: 'Purge' } });
  await team.kubectl('delete', 'namespace', sharedNamespace, '--timeout=4m');
  expect(await kubernetes.client.get(namespaces, { name: sharedNamespace })).toBeUndefined();
});
