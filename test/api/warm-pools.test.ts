import { afterAll, beforeAll, expect, test } from 'vitest';
import { placementPolicies } from '../../src/api/placement/policy.ts';
import { tasks } from '../../src/api/tasks/task.ts';
import { timestamp } from '../../src/kube/clock.ts';
import * as kube from '../../src/kube/resources.ts';
import { suiteKubernetes } from '../support/api-server.ts';
import { eventually } from '../support/eventually.ts';
import { movableClock, startPlatform } from './airflow-fixture.ts';

const clock = movableClock();
let platform, client;

beforeAll(async () => {
  platform = await startPlatform();
  ({ client } = platform.plane);
  await platform.runOperator({ clock });
});
afterAll(() => platform.stop());

const names = (pods) => pods.map(({ metadata }) => metadata.name);
const poolOf = async (cluster) =>
  JSON.parse((await cluster.child(kube.configMaps, 'task-template')).data['pool.json']);

/** Waits for a pool of that size, with none of the `former` pods. */
const holds = (cluster, size, former = []) =>
  eventually(async () => {
    const pods = await cluster.list(kube.pods, 'warm');
    expect(names(pods).filter((name) => names(former).includes(name))).toEqual([]);
    expect(pods).toHaveLength(size);
    return pods;
  });

/** The operator's writes to pods, once it has seen all that has happened so far. */
async function podWrites(cluster) {
  await cluster.requestSync();
  await platform.operator.runtime.idle();
  return platform.operator.writes.filter((write) => write.includes(`/${cluster.namespace}/pods`));
}

const said = (cluster, reason) =>
  eventually(async () => {
    const [event] = await client.list(kube.events, {
      namespace: cluster.namespace,
      fieldSelector: `reason=${reason}`,
    });
    return event.message;
  });

const hearsOfQuota = (metadata, shape) =>
  eventually(() =>
    expect(platform.operator.runtime.informer(kube.resourceQuotas).get(metadata)).toMatchObject(shape),
  );

/** Plays the quota controller, which this API server lacks. */
async function leaveRoom(cluster, room) {
  const metadata = { namespace: cluster.namespace, name: 'team' };
  const used = (await cluster.list(kube.pods)).length;
  const hard = { pods: String(used + room) };
  await client.apply(kube.resourceQuotas, { metadata, spec: { hard } });
  await client.patch(
    kube.resourceQuotas,
    metadata,
    { status: { hard, used: { pods: String(used) } } },
    'status',
  );
  await hearsOfQuota(metadata, { status: { hard } });
}

async function claim(cluster, { metadata }) {
  const { claim: patch } = await poolOf(cluster);
  return client.patch(kube.pods, metadata, {
    metadata: { ...patch, resourceVersion: metadata.resourceVersion },
  });
}

test('a claim makes a task pod of a warm one, and the pool refills; a full pool makes no writes', async () => {
  const cluster = await platform.readyCluster();
  const [first] = await holds(cluster, 2);
  expect(first.metadata.annotations).toMatchObject({
    'cluster-autoscaler.kubernetes.io/safe-to-evict': 'true',
  });
  expect(first.metadata.annotations).not.toHaveProperty(['karpenter.sh/do-not-disrupt']);
  expect(JSON.stringify(first)).not.toContain('"handover-key"');

  const { metadata } = await claim(cluster, first);
  const { task } = await cluster.templates();
  expect(metadata.labels).toMatchObject(task.metadata.labels);
  expect(metadata.annotations).toEqual(task.metadata.annotations);
  await holds(cluster, 2, [first]);

  await platform.runOperator({ clock });
  expect(await podWrites(cluster)).toEqual([]);
});

test('the pool follows its size, is empty while paused, and leaves pods with a task alone', async () => {
  const cluster = await platform.readyCluster();
  const before = await holds(cluster, 2);
  const rolled = await cluster.templates();
  await cluster.patch({ executor: { kubernetes: { warmPods: 5 } } });
  expect(names(await holds(cluster, 5))).toEqual(expect.arrayContaining(names(before)));
  expect(await cluster.templates()).toEqual(rolled);

  await claim(cluster, before[0]);
  await cluster.patch({ pause: true });
  await holds(cluster, 0);
  expect(names(await cluster.list(kube.pods, 'task'))).toEqual(names([before[0]]));
  await cluster.patch({ pause: false });
  await holds(cluster, 5);
  await cluster.patch({ executor: { kubernetes: null, celery: {} } });
  await holds(cluster, 0);
});

async function forecast(cluster, pods: object | string) {
  const [scheduler] = await cluster.list(kube.pods, 'scheduler');
  const text = typeof pods === 'string' ? pods : JSON.stringify(pods);
  await client.patch(kube.pods, scheduler.metadata, {
    metadata: { annotations: { 'plenum.dev/forecast': text } },
  });
}

/** Plays the kubelet, because a pool grows only as its pods become ready. */
const growsTo = (cluster, size) =>
  eventually(async () => {
    const pods = await cluster.list(kube.pods, 'warm');
    const status = { conditions: [{ type: 'Ready', status: 'True' }] };
    for (const { metadata } of pods) await client.patch(kube.pods, metadata, { status }, 'status');
    expect(pods).toHaveLength(size);
    return pods;
  });

test('the pool follows the forecast up to its maximum, and shrinks a while after it', async () => {
  const cluster = await platform.readyCluster();
  await forecast(cluster, { '': 40 });
  await holds(cluster, 4);
  await growsTo(cluster, 16);
  await cluster.patch({ executor: { kubernetes: { maxWarmPods: 5 } } });
  const kept = await holds(cluster, 5);

  await forecast(cluster, 'no JSON');
  await podWrites(cluster);
  expect(names(await holds(cluster, 5))).toEqual(names(kept));
  clock.advance(31_000);
  await holds(cluster, 2);

  await forecast(cluster, { '': 40 });
  await cluster.patch({ executor: { kubernetes: { warmPods: 0, maxWarmPods: null } } });
  await holds(cluster, 0);
  await cluster.patch({ executor: { kubernetes: { maxWarmPods: 3 } } });
  await holds(cluster, 3);
});

test('a forecast gives way to a pod for which no node has room', async () => {
  const cluster = await platform.readyCluster();
  const { namespace } = cluster;
  await forecast(cluster, { '': 6 });
  const [own] = await growsTo(cluster, 6);
  const unplaced = (name) =>
    client.create(kube.events, {
      metadata: { namespace, name },
      involvedObject: { kind: 'Pod', namespace, name },
      reason: 'FailedScheduling',
      message: '0/1 nodes are available: 1 Insufficient memory.',
      lastTimestamp: timestamp(clock.now()),
    });
  await unplaced(own.metadata.name);
  await podWrites(cluster);
  expect(names(await holds(cluster, 6))).toContain(own.metadata.name);
  await unplaced('launched-by-a-dag');
  await holds(cluster, 2);
  await podWrites(cluster);
  clock.advance(121_000);
  await holds(cluster, 6);
});

test('each queue has a pool of its own, over the executor’s settings, which goes with it', async () => {
  const own = {
    env: [{ name: 'KIND', value: 'any' }],
    preload: ['json'],
    resources: { requests: { cpu: '1' } },
  };
  const heavy = { warmPods: 1, preload: ['pandas'], resources: { requests: { memory: '8Gi' } } };
  const cluster = await platform.readyCluster({
    executor: { kubernetes: { ...own, queues: { heavy, rare: {} } } },
  });
  const ofQueue = (pods, queue) =>
    pods.filter(({ metadata }) => metadata.labels['plenum.dev/queue'] === queue);
  const [big] = ofQueue(await holds(cluster, 3), 'heavy');
  expect(big.spec.containers[0]).toMatchObject({
    resources: { requests: { cpu: '1', memory: '8Gi' }, limits: { memory: '8Gi' } },
    env: expect.arrayContaining([...own.env, { name: 'PLENUM_PRELOAD', value: 'json,pandas' }]),
  });

  await forecast(cluster, { rare: 2, unknown: 5 });
  expect(ofQueue(await holds(cluster, 5), 'rare')).toHaveLength(2);
  await cluster.patch({ executor: { kubernetes: { queues: null } } });
  expect(ofQueue(await holds(cluster, 2), undefined)).toHaveLength(2);
});

test('a reused pod counts towards the pool while it serves, and is deleted when it has ended', async () => {
  const cluster = await platform.readyCluster({ executor: { kubernetes: { reuse: {} } } });
  const [first] = await holds(cluster, 2);
  expect((await poolOf(cluster)).reuse).toEqual({ concurrency: 16, maxTasks: 1000, idleSeconds: 300 });
  const report = (status) => client.patch(kube.pods, first.metadata, { status }, 'status');
  await claim(cluster, await report({ phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] }));
  clock.advance(1000);
  await podWrites(cluster);
  await holds(cluster, 1);

  const state = { terminated: { exitCode: 0 } };
  const container = { name: 'base', image: 'airflow', imageID: '', ready: false, restartCount: 0, state };
  await report({
    phase: 'Succeeded',
    conditions: [{ type: 'Ready', status: 'False' }],
    containerStatuses: [container],
  });
  await holds(cluster, 2);
  await eventually(async () => expect(await cluster.list(kube.pods, 'task')).toEqual([]));
});

test('a change to the template or to a Secret that it reads replaces the pool', async () => {
  const cluster = await platform.readyCluster();
  const first = await holds(cluster, 2);
  await cluster.setSecret('mine', { key: 'one' });
  const env = [{ name: 'MINE', valueFrom: { secretKeyRef: { name: 'mine', key: 'key' } } }];
  await cluster.patch({ executor: { kubernetes: { env } } });
  const second = await holds(cluster, 2, first);
  await cluster.setSecret('mine', { key: 'two' });
  const third = await holds(cluster, 2, second);

  const { revision } = await poolOf(cluster);
  const claimable = [...first, ...second, ...third].filter(
    ({ metadata }) => metadata.labels['plenum.dev/warm-revision'] === revision,
  );
  expect(claimable).toEqual(third);
});

test('warm pods land where admission would put task pods, and move when a policy changes', async () => {
  const cluster = await platform.readyCluster();
  const unplaced = await holds(cluster, 2);
  const policy = (name, labels, nodeSelector) =>
    client.create(placementPolicies, {
      metadata: { name },
      spec: { match: { namespaces: [cluster.namespace], labels }, nodeSelector },
    });
  const { metadata } = await policy('tasks', { 'app.kubernetes.io/component': 'task' }, { pool: 'tasks' });
  const placed = await holds(cluster, 2, unplaced);
  expect(placed.map(({ spec }) => spec.nodeSelector)).toEqual([{ pool: 'tasks' }, { pool: 'tasks' }]);

  await policy('training', { dag_id: 'train' }, { gpu: 'yes' });
  // Where the operator places pods, as on the oldest Kubernetes, no policy matches a task's own labels.
  const apart = suiteKubernetes === 'oldest' ? [] : [{ labels: { dag_id: 'train' }, annotations: {} }];
  await eventually(async () => expect((await poolOf(cluster)).placedApart).toEqual(apart));
  expect(await holds(cluster, 2)).toEqual(placed);

  await client.delete(placementPolicies, metadata);
  expect((await holds(cluster, 2, placed)).map(({ spec }) => spec.nodeSelector)).toEqual([
    undefined,
    undefined,
  ]);
  // Only now is it sure that the operator has seen the earlier policy, where that changes nothing.
  expect((await poolOf(cluster)).placedApart).toEqual(apart);
});

test('a template that can’t start ahead has no pool, and an Event says why', async () => {
  const podTemplate = { spec: { activeDeadlineSeconds: 60 } };
  const cluster = await platform.readyCluster({ executor: { kubernetes: { podTemplate } } });
  expect(await said(cluster, 'NoWarmPods')).toContain('activeDeadlineSeconds');
  expect(await cluster.list(kube.pods, 'warm')).toEqual([]);
});

test('the pool leaves room for one more pod, and asks a full quota for nothing', async () => {
  const cluster = await platform.readyCluster({ executor: { kubernetes: { warmPods: 0 } } });
  await leaveRoom(cluster, 1);
  const before = await podWrites(cluster);
  await cluster.patch({ executor: { kubernetes: { warmPods: 4 } } });
  expect(await podWrites(cluster)).toEqual(before);

  // Admission refuses by the old limit until the status has the new one.
  const quota = { namespace: cluster.namespace, name: 'team' };
  const raised = { spec: { hard: { pods: '100' } } };
  await client.patch(kube.resourceQuotas, quota, raised);
  await hearsOfQuota(quota, raised);
  expect(await podWrites(cluster)).toEqual(before);

  await leaveRoom(cluster, 3);
  await holds(cluster, 2);
  expect(await podWrites(cluster)).toHaveLength(before.length + 2);
});

test('the pool gives way to a Task that waits for quota', async () => {
  const cluster = await platform.readyCluster();
  await holds(cluster, 2);
  await leaveRoom(cluster, 5);
  const task = await client.create(tasks, {
    metadata: { namespace: cluster.namespace, name: 'large' },
    spec: { container: { image: 'toolbox' } },
  });
  await client.setStatus(tasks, task, { state: 'QuotaBlocked', reason: 'QuotaHeldByOthers' });
  await holds(cluster, 0);
  expect(await said(cluster, 'WarmPodsGaveWay')).toContain('quota');
  await client.setStatus(tasks, task, { state: 'Running' });
  await holds(cluster, 2);
});

test('the pool gives way for a while to a controller whose pod a quota has refused', async () => {
  const cluster = await platform.readyCluster();
  const { namespace } = cluster;
  await holds(cluster, 2);
  await leaveRoom(cluster, 5);
  await client.create(kube.events, {
    metadata: { namespace, name: 'refused' },
    involvedObject: { kind: 'ReplicaSet', namespace, name: 'demo-scheduler-1' },
    reason: 'FailedCreate',
    message:
      'Error creating: pods "demo-scheduler-1-a" is forbidden: exceeded quota: team, requested: requests.cpu=4',
    lastTimestamp: timestamp(clock.now()),
  });
  await holds(cluster, 0);
  expect(await said(cluster, 'WarmPodsGaveWay')).toContain('quota');
  await podWrites(cluster);
  clock.advance(61_000);
  await holds(cluster, 2);
});

test('pods that keep crashing are replaced ever more slowly, and an Event says why', async () => {
  const cluster = await platform.readyCluster({ executor: { kubernetes: { warmPods: 1 } } });
  const state = { terminated: { exitCode: 137, reason: 'OOMKilled' } };
  const container = { name: 'base', image: 'airflow', imageID: '', ready: false, restartCount: 0, state };
  let pods = await holds(cluster, 1);
  for (let crashes = 1; crashes <= 7; crashes++) {
    const status = { phase: 'Failed', containerStatuses: [container] };
    await client.patch(kube.pods, pods[0].metadata, { status }, 'status');
    await eventually(async () => expect(await client.get(kube.pods, pods[0].metadata)).toBeUndefined());
    await podWrites(cluster);
    // By now the pause is about a minute.
    if (crashes === 7) await holds(cluster, 0);
    clock.advance(1000 * 2 ** (crashes - 1));
    pods = await holds(cluster, 1, pods);
  }
  expect(await said(cluster, 'WarmPodFailed')).toContain('ran out of memory');
});
