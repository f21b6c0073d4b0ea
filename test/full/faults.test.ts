// What may happen to each part while a DAG and a queued Task run, on the shared cluster.
import { randomUUID } from 'node:crypto';
import { setTimeout as outage } from 'node:timers/promises';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { isServing } from '../../src/kube/pod-state.ts';
import * as kube from '../../src/kube/resources.ts';
import { soon } from '../support/airflow.ts';
import { output } from '../support/kubernetes.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { everything, plansIn } from '../support/plans.ts';
import { dagFiles } from '../support/queued-runs.ts';
import {
  sharedAirflow,
  sharedNamespace as namespace,
  type SharedAirflow,
} from '../support/shared-airflow.ts';
import { fileOf, queueIn, shell, type Queue } from '../support/tasks.ts';

let kubernetes: LocalKubernetes;
let team: SharedAirflow;
let queue: Queue;

const platform = 'plenum-system';
const dagTasks = ['hold', 'step0', 'step1', 'step2'];

beforeAll(async () => {
  kubernetes = await localCluster();
  queue = queueIn(kubernetes.client, namespace);
  team = await sharedAirflow(kubernetes, {
    dags: dagFiles('test/full/dags/steady.py'),
    spec: { taskLogs: { type: 'stackland-storage' } },
  });
});

const podsOf = (component: string) =>
  kubernetes.client.list(kube.pods, {
    namespace: ['operator', 'object-store'].includes(component) ? platform : namespace,
    labelSelector: `app.kubernetes.io/component=${component}`,
  });
const inPod = ({ metadata }, script: string) =>
  kubernetes.kubectl(['-n', metadata.namespace, 'exec', metadata.name, '--', 'sh', '-c', script]);
const scale = (resource, ref, replicas: number) =>
  kubernetes.client.patch(resource, ref, { spec: { replicas } });
const restartsOf = (pod) => pod.status.containerStatuses?.[0].restartCount ?? 0;

/** With no chance to say goodbye. Returns once its successor serves. */
async function kill(component: string) {
  const [pod] = await podsOf(component);
  await inPod(pod, 'kill -KILL -1');
  await kubernetes.client.delete(kube.pods, pod.metadata, { gracePeriodSeconds: 1 });
  await soon(async () => {
    const others = (await podsOf(component)).filter(({ metadata }) => metadata.uid !== pod.metadata.uid);
    expect(others.map(isServing)).toEqual([true]);
  });
}

/** Has `fault` happen in the midst of work, which must then succeed. Returns how often each task ran. */
async function runsThrough(fault: () => Promise<unknown>, { retries = 0 } = {}) {
  const id = `run-${randomUUID().slice(0, 8)}`;
  const history = async () => Number(await team.sql('SELECT count(*) FROM dag_run'));
  const earlier = await history();
  const run = await team.trigger(retries ? 'retrying' : 'steady', id);
  await queue.task(id, {
    retries,
    container: shell('until [ -e /shared/go ]; do sleep 0.5; done; echo done'),
  });
  await queue.until(id, { state: 'Running' });
  await soon(async () => expect((await run.task('hold')).state).toBe('running'));

  await fault();

  await soon(run.open);
  const task = await soon(async () => {
    for (const pod of await queue.pods()) await inPod(pod, 'touch /shared/go');
    return queue.until(id, { state: 'Succeeded', attached: expect.any(Array) }, 3);
  });
  expect(await run.end()).toBe('success');
  await team.reaches('Ready', 'Ready');
  expect(await history()).toBe(earlier + 1);
  await soon(async () => expect(await run.log('hold', retries + 1)).toContain('held to the end'));
  await soon(async () =>
    expect(await fileOf(kubernetes.client, await queue.get(id), 'main.log')).toContain('done'),
  );
  // A pod that failed is kept for a while, to be looked at. Waiting that out would hide the failure.
  const failed = await soon(async () => {
    const left = [...(await team.pods('task')), ...(await queue.pods())];
    expect(left.filter(({ status }) => status.phase !== 'Failed')).toEqual([]);
    return left.map(({ metadata }) => metadata.name);
  });
  expect(retries ? [] : failed).toEqual([]);

  const signed = (
    await team.sql(`SELECT split_part(key, ' ', 3) FROM variable WHERE key LIKE 'ran ${id} %'`)
  ).split('\n');
  const counts = dagTasks.map((name) => [name, signed.filter((each) => each === name).length]);
  return { ...Object.fromEntries(counts), queued: task.status.attempts };
}

const eachOnce = Object.fromEntries([...dagTasks, 'queued'].map((name) => [name, 1]));

test.for(['api-server', 'triggerer', 'dag-processor', 'dag-server', 'database', 'object-store', 'operator'])(
  'when the %s is killed, each task runs once',
  async (component) => {
    expect(await runsThrough(() => kill(component))).toEqual(eachOnce);
  },
);

test('when the scheduler is killed again and again, each task runs once and no finished pod stays', async () => {
  const thrice = async () => {
    for (let time = 0; time < 3; time++) await kill('scheduler');
  };
  expect(await runsThrough(thrice)).toEqual(eachOnce);
});

test('a scheduler that hangs is restarted, and the cluster is not Ready meanwhile', async () => {
  const [pod] = await podsOf('scheduler');
  await output(inPod(pod, 'kill -STOP $(cut -d" " -f1 /proc/1/task/1/children)'));
  expect(await team.reaches('Ready', 'Starting')).toContain('scheduler');
  await team.reaches('Ready', 'Ready');
  expect((await podsOf('scheduler')).map(restartsOf)).toEqual([restartsOf(pod) + 1]);
});

test.for([
  ['api-server', kube.deployments],
  ['database', kube.statefulSets],
] as const)(
  'while the %s is away for 60 s, tasks hold out and nothing restarts more than once',
  async ([component, kind]) => {
    const before = new Map((await team.pods()).map((pod) => [pod.metadata.uid, restartsOf(pod)]));
    const away = async () => {
      await team.edit({ reconciliationPaused: true });
      await soon(async () =>
        expect(JSON.stringify((await team.get()).status)).toContain('ReconciliationPaused'),
      );
      await scale(kind, { namespace, name: `shared-${component}` }, 0);
      await soon(async () => expect(await podsOf(component)).toEqual([]));
      await outage(60_000);
      await team.edit({ reconciliationPaused: false });
    };
    expect(await runsThrough(away)).toEqual(eachOnce);
    const restarts = (await team.pods()).map((pod) => [
      pod.metadata.name,
      restartsOf(pod) - (before.get(pod.metadata.uid) ?? 0),
    ]);
    expect(restarts.filter(([, count]) => count > 1)).toEqual([]);
  },
);

test('children that are deleted by hand come back, with the history', async () => {
  const kinds =
    'deployments,statefulsets,services,configmaps,roles,rolebindings,ingresses,networkpolicies,cronjobs';
  const children = (...verb) =>
    output(kubernetes.kubectl(['-n', namespace, ...verb, kinds, '-l', 'plenum.dev/cluster=shared']));
  const [before, runs] = [
    await children('get', '-o', 'name'),
    await team.sql('SELECT count(*) FROM dag_run'),
  ];
  const [{ metadata: old }] = await podsOf('api-server');
  await children('delete', '--wait=false');
  await soon(async () => expect(await kubernetes.client.get(kube.pods, old)).toBeUndefined());
  await team.reaches('Ready', 'Ready');
  expect(await children('get', '-o', 'name')).toBe(before);
  await soon(async () => expect((await team.api('GET', '/dags/~/dagRuns')).total_entries).toBe(Number(runs)));
});

test('a frozen leader is replaced, and when it wakes it undoes nothing', async () => {
  const { client } = kubernetes;
  const operator = { namespace: platform, name: 'plenum' };
  await scale(kube.deployments, operator, 2);
  onTestFinished(async () => {
    await scale(kube.deployments, operator, 1);
    await soon(async () => expect((await podsOf('operator')).map(isServing)).toEqual([true]));
  });
  await soon(async () => expect((await podsOf('operator')).map(isServing)).toEqual([true, true]));
  const [name] = (await client.get(kube.leases, operator)).spec.holderIdentity.split('_');
  const leader = await client.get(kube.pods, { namespace: platform, name });
  const triggerer = () => client.get(kube.deployments, { namespace, name: 'shared-triggerer' });
  const setEdition = (value) =>
    team.edit({ components: { triggerer: { env: [{ name: 'EDITION', value }] } } });

  await output(inPod(leader, 'kill -STOP -1'));
  // The frozen leader will hear of this edit first.
  await setEdition('stale');
  await setEdition('current');
  const { generation } = await soon(async () => {
    const { metadata, spec } = await triggerer();
    expect(spec.template.spec.containers[0].env).toContainEqual({ name: 'EDITION', value: 'current' });
    return metadata;
  });
  await inPod(leader, 'kill -CONT -1');
  await soon(async () =>
    expect(await output(kubernetes.kubectl(['-n', platform, 'logs', name, '--previous']))).toContain(
      'lost the leader lease',
    ),
  );
  await team.reaches('Ready', 'Ready');
  expect((await triggerer()).metadata.generation).toBe(generation);
});

test('when the whole node stops, what was running uses the retry that it was given, and the rest runs once', async () => {
  const restart = async () => {
    await output(kubernetes.plenum(['local', 'down']));
    await output(kubernetes.plenum(['local', 'up']));
  };
  const oneOrTwo = expect.toBeOneOf([1, 2]);
  const { step0, step1, step2, ...long } = await runsThrough(restart, { retries: 1 });
  expect(long).toEqual({ hold: 2, queued: 2 });
  expect([step0, step1, step2]).toEqual([oneOrTwo, oneOrTwo, oneOrTwo]);
  expect(step0 + step1 + step2, 'one step at most was running').toBeLessThanOrEqual(4);
});

test('a namespace with a cluster, tasks and a plan is deleted while the object store is away', async () => {
  const { client } = kubernetes;
  const plans = plansIn(client, namespace);
  await plans.grant([everything]);
  await plans.apply('slow', {
    run: 'wait',
    resources: { waiter: shell('sleep 600') },
    tasks: { wait: { pipe: { file: '/shared/never', key: 'never' }, resources: ['waiter'] } },
  });
  await queue.task('long', { container: shell('sleep 600') });
  await Promise.all([queue.until('long', { state: 'Running' }), plans.until('slow', { state: 'Running' })]);
  const bucket = await team.secret('logs-bucket', 'bucket');
  const records = async () =>
    (await client.list(kube.secrets, { namespace: platform }))
      .filter(({ metadata }) => metadata.name.startsWith('bucket-'))
      .flatMap(({ data }) => Object.values(data).map(atob))
      .join();
  expect(await records()).toContain(bucket);

  const store = { namespace: platform, name: 'plenum-object-store' };
  await scale(kube.statefulSets, store, 0);
  try {
    await soon(async () => expect(await podsOf('object-store')).toEqual([]));
    await client.delete(kube.namespaces, { name: namespace });
    await soon(async () => expect(await client.get(kube.namespaces, { name: namespace })).toBeUndefined());
  } finally {
    await scale(kube.statefulSets, store, 1);
  }
  await soon(async () =>
    expect(await records(), 'the bucket goes once the store is back').not.toContain(bucket),
  );
});
