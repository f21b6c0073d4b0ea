// The Celery executor and availability, on a real API server with simulated pods.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { timestamp } from '../../src/kube/clock.ts';
import { secretValue } from '../../src/kube/objects.ts';
import * as kube from '../../src/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import { movableClock, startPlatform } from './airflow-fixture.ts';

let platform;
let client;

beforeAll(async () => {
  platform = await startPlatform();
  client = platform.plane.client;
  await platform.runOperator();
});
afterAll(() => platform.stop());

const celery = (workerGroups?) => ({ executor: { celery: { workerGroups } } });
const names = async (cluster, resource, component?) =>
  (await cluster.list(resource, component)).map(({ metadata }) => metadata.name);
const variables = ({ spec }) => spec.template.spec.containers[0].env.map(({ name }) => name);
const replicas = async (cluster, suffix) => (await cluster.child(kube.deployments, suffix))?.spec.replicas;
const runMovable = async () => {
  const clock = movableClock();
  await platform.runOperator({ clock });
  return clock;
};

/** A worker that was told to stop, and whose node has not finished with it. */
async function drainingWorker(cluster) {
  const { metadata, spec } = (await cluster.child(kube.deployments, 'worker-default')).spec.template;
  const ref = { namespace: cluster.namespace, name: 'busy' };
  await client.create(kube.pods, { metadata: { ...metadata, ...ref }, spec: { ...spec, nodeName: 'far' } });
  await client.delete(kube.pods, ref);
  return {
    grace: async () => (await client.get(kube.pods, ref)).metadata.deletionGracePeriodSeconds,
    end: () => client.delete(kube.pods, ref, { gracePeriodSeconds: 0 }),
  };
}

test.each([
  [{ executor: { kubernetes: {}, celery: {} } }, 'name one executor'],
  [celery({ Big_Ones: {} }), 'lower-case letters'],
  [celery({}), 'at least 1'],
  [celery({ a: { queues: ['x,y'] } }), 'queues'],
])('%j is refused', async (spec, cause) => {
  await expect((await platform.draft()).apply(spec)).rejects.toThrow(cause);
});

test('workers get the broker and no way into the database, and its password is in no template', async () => {
  const cluster = await platform.readyCluster(celery());
  const worker = await cluster.child(kube.deployments, 'worker-default');
  expect(worker.spec.template.spec.containers[0].args.slice(-2)).toEqual([
    '--queues=default',
    '--concurrency=16',
  ]);
  expect(variables(worker)).toContain('AIRFLOW__CELERY__BROKER_URL');
  expect(variables(worker).join()).not.toMatch(/SQL_ALCHEMY|FERNET|JWT_SECRET/);

  const password = secretValue(await cluster.child(kube.secrets, 'broker'), 'password');
  expect(password).toHaveLength(43);
  expect(JSON.stringify(await cluster.list(kube.deployments))).not.toContain(password);
  expect(await names(cluster, kube.roles, 'scheduler')).toEqual([]);
  await platform.runOperator();
  await cluster.requestSync();
  expect(secretValue(await cluster.child(kube.secrets, 'broker'), 'password')).toBe(password);
});

test('an autoscaler owns the count of a group without replicas, also across a rollout', async () => {
  const cluster = await platform.readyCluster(celery({ free: {}, fixed: { replicas: 2 } }));
  for (const group of ['free', 'fixed'])
    await client.patch(
      kube.deployments,
      cluster.childRef(`worker-${group}`),
      { spec: { replicas: 5 } },
      'scale',
    );
  await cluster.patch({ env: [{ name: 'ROLL', value: 'now' }] });
  await cluster.reaches('Ready');
  expect([await replicas(cluster, 'worker-free'), await replicas(cluster, 'worker-fixed')]).toEqual([5, 2]);
});

describe('a task on a queue that nobody serves', () => {
  const onQueue = (name) => ({ name, tasks: ['sales.load'], taskCount: 1 });
  const heavy = (more = {}) => celery({ default: {}, big: { queues: ['heavy'], ...more } });

  /** Lets time pass until the DAG server has been asked again, and the operator has acted on the answer. */
  async function askedAgain(cluster, clock) {
    const before = cluster.inside.queueRequests;
    await eventually(() => {
      clock.advance(10_000);
      expect(cluster.inside.queueRequests).toBeGreaterThan(before);
    });
    await platform.operator.runtime.idle();
  }

  test('shows in a ready cluster’s status, until the queue is served or the task is gone', async () => {
    const clock = await runMovable();
    const cluster = await platform.readyCluster(celery());
    cluster.inside.queued = [onQueue('default'), onQueue('heavy')];
    await askedAgain(cluster, clock);
    expect(await cluster.shows('QueuesServed', 'QueueNotServed')).toMatchObject({
      status: 'False',
      phase: 'Ready',
      message: expect.stringMatching(/^The task "sales.load" waits on the queue "heavy", which no [^\n]*$/),
    });

    await cluster.apply(heavy());
    await cluster.shows('QueuesServed', 'QueuesServed');
    await cluster.apply(heavy({ replicas: 0 }));
    expect((await cluster.shows('QueuesServed', 'QueueNotServed')).message).toContain('big.replicas');

    cluster.inside.queued = [];
    await askedAgain(cluster, clock);
    expect(await cluster.shows('QueuesServed', 'QueuesServed')).toMatchObject({ status: 'True' });
    expect((await cluster.child(kube.deployments, 'dag-server')).metadata.generation).toBe(1);
  });

  test('causes no write while it lasts, across a restart and an outage too', async () => {
    const cluster = await platform.draft();
    cluster.inside.queued = [onQueue('heavy')];
    await cluster.apply(celery());
    await cluster.reaches('Ready');
    await cluster.shows('QueuesServed', 'QueueNotServed');

    const clock = await runMovable();
    for (const queued of [cluster.inside.queued, new Error('away'), cluster.inside.queued]) {
      cluster.inside.queued = queued;
      await askedAgain(cluster, clock);
    }
    expect(platform.operator.writes.filter((write) => write.includes(`/${cluster.namespace}/`))).toEqual([]);
  });

  test('is not looked for under the Kubernetes executor', async () => {
    const cluster = await platform.readyCluster();
    expect(await cluster.shows('QueuesServed', 'QueuesServed')).toMatchObject({ status: 'True' });
    expect(cluster.inside.queueRequests).toBe(0);
  });
});

test('a removed group or executor leaves nothing', async () => {
  const kinds = [kube.deployments, kube.disruptionBudgets, kube.services, kube.secrets, kube.configMaps];
  kinds.push(kube.networkPolicies, kube.serviceAccounts, kube.roles, kube.roleBindings);
  const cluster = await platform.readyCluster();
  const everything = () => Promise.all(kinds.map((kind) => names(cluster, kind)));
  const before = await everything();

  await cluster.apply(celery({ a: {}, b: { replicas: 2 } }));
  await cluster.reaches('Ready');
  expect(await names(cluster, kube.disruptionBudgets)).toEqual(['demo-worker-b']);
  expect(await cluster.child(kube.configMaps, 'task-template')).toBeUndefined();
  expect(await cluster.child(kube.serviceAccounts, 'task')).toBeUndefined();

  await cluster.apply(celery({ a: {} }));
  await cluster.reaches('Ready');
  expect(await names(cluster, kube.deployments, 'worker')).toEqual(['demo-worker-a']);
  expect(await names(cluster, kube.disruptionBudgets)).toEqual([]);

  await cluster.apply();
  await cluster.reaches('Ready');
  expect(await everything()).toEqual(before);
});

test('a task pod keeps its account through a switch to Celery', async () => {
  const cluster = await platform.readyCluster();
  const { metadata } = await cluster.addPod('task', 'last', { phase: 'Running' });
  await platform.runOperator();
  await cluster.apply(celery());
  expect((await cluster.shows('Ready', 'Draining')).message).toContain('last');
  expect(await replicas(cluster, 'scheduler')).toBe(1);
  expect(await cluster.child(kube.serviceAccounts, 'task')).toBeDefined();
  await client.delete(kube.pods, metadata);
  await eventually(async () => expect(await cluster.child(kube.serviceAccounts, 'task')).toBeUndefined());
});

test.each([
  ['a pause', { pause: true, ...celery() }, 'Paused', 0],
  ['a switch to pods', {}, 'Ready', 1],
])('%s waits for a busy worker until drainTimeout', async (_, spec, phase, schedulers) => {
  const cluster = await platform.readyCluster(celery());
  const began = Date.now();
  const worker = await drainingWorker(cluster);
  const clock = await runMovable();
  cluster.inside.runningTasks = [{ id: 'one', name: 'sales.load' }];
  await cluster.apply({ ...spec, drainTimeout: '10m' });
  await cluster.until(({ status }) => expect(status.drain?.tasks).toEqual(['sales.load']));
  const parts = ['scheduler', 'api-server', 'broker', 'worker-default'];
  expect(await Promise.all(parts.map((part) => replicas(cluster, part)))).toEqual([
    schedulers,
    1,
    1,
    undefined,
  ]);
  expect(await worker.grace()).toBe(12 * 3600);

  await platform.operator.runtime.idle();
  clock.advance(10 * 60_000);
  await eventually(async () => expect(await worker.grace()).toBeLessThan(3600));
  expect(await worker.grace()).toBeGreaterThanOrEqual(630);
  expect(await worker.grace()).toBeLessThan(630 + (Date.now() - began) / 1000 + 2);
  await worker.end();
  await cluster.reaches(phase);
  expect(await replicas(cluster, 'broker')).toBe(phase === 'Paused' ? 0 : undefined);
  await platform.runOperator();
});

test('several replicas get a budget, which is lifted while a replacement is overdue', async () => {
  const cluster = await platform.readyCluster({ components: { apiServer: { replicas: 2 } } });
  const budgets = () => names(cluster, kube.disruptionBudgets);
  expect(await budgets()).toEqual(['demo-api-server']);
  const { spec } = await cluster.child(kube.disruptionBudgets, 'api-server');
  expect(spec).toMatchObject({ maxUnavailable: 1, unhealthyPodEvictionPolicy: 'AlwaysAllow' });

  const unready = { type: 'Ready', status: 'False', lastTransitionTime: timestamp(Date.now()) };
  const { metadata } = await cluster.addPod('api-server', 'stuck', {
    phase: 'Pending',
    conditions: [unready],
  });
  const clock = await runMovable();
  await cluster.requestSync();
  await platform.operator.runtime.idle();
  expect(await budgets()).toHaveLength(1);
  clock.advance(5 * 60_000);
  await eventually(async () => expect(await budgets()).toEqual([]));
  await client.delete(kube.pods, metadata);
  await eventually(async () => expect(await budgets()).toHaveLength(1));
});
