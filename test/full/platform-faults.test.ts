// Faults of the operator, the object store and the node. test/full-e2e/faults.test.ts has a cluster's own.
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { isServing } from '../../src/kube/pod-state.ts';
import * as kube from '../../src/kube/resources.ts';
import { plenumNamespace } from '../../src/local/local-cluster.ts';
import { soon, type Airflow } from '../support/airflow.ts';
import { eachOnce, startFaultTarget, type FaultTarget } from '../support/faults.ts';
import { output } from '../support/kubernetes.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { everything, plansIn } from '../support/plans.ts';
import { shell } from '../support/tasks.ts';

let kubernetes: LocalKubernetes;
let target: FaultTarget;
let team: Airflow;

beforeAll(async () => {
  kubernetes = await localCluster();
  target = await startFaultTarget(kubernetes);
  team = target.team;
});
afterAll(() => kubernetes.client.delete(kube.namespaces, { name: team.namespace }));

test.for(['object-store', 'operator'])('when the %s is killed, each task runs once', async (component) => {
  expect(await target.runsThrough(() => target.kill(component))).toEqual(eachOnce);
});

test('a frozen leader is replaced, and when it wakes it undoes nothing', async () => {
  const { client } = kubernetes;
  const operator = { namespace: plenumNamespace, name: 'plenum' };
  await target.scale(kube.deployments, operator, 2);
  onTestFinished(async () => {
    await target.scale(kube.deployments, operator, 1);
    await soon(async () => expect((await target.podsOf('operator')).map(isServing)).toEqual([true]));
  });
  await soon(async () => expect((await target.podsOf('operator')).map(isServing)).toEqual([true, true]));
  const [name] = (await client.get(kube.leases, operator)).spec.holderIdentity.split('_');
  const leader = await client.get(kube.pods, { namespace: plenumNamespace, name });
  const triggerer = () => client.get(kube.deployments, { namespace: team.namespace, name: 'team-triggerer' });
  const setEdition = (value) =>
    team.edit({ components: { triggerer: { env: [{ name: 'EDITION', value }] } } });

  await output(target.inPod(leader, 'kill -STOP -1'));
  // The frozen leader will see this edit first.
  await setEdition('stale');
  await setEdition('current');
  const { generation } = await soon(async () => {
    const { metadata, spec } = await triggerer();
    expect(spec.template.spec.containers[0].env).toContainEqual({ name: 'EDITION', value: 'current' });
    return metadata;
  });
  await target.inPod(leader, 'kill -CONT -1');
  await soon(async () =>
    expect(await output(kubernetes.kubectl(['-n', plenumNamespace, 'logs', name, '--previous']))).toContain(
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
  const { step0, step1, step2, ...long } = await target.runsThrough(restart, { retries: 1 });
  expect(long).toEqual({ hold: 2, queued: 2 });
  expect([step0, step1, step2]).toEqual([oneOrTwo, oneOrTwo, oneOrTwo]);
  expect(step0 + step1 + step2, 'one step at most was running').toBeLessThanOrEqual(4);
});

test('a store that loses its volume gets its buckets, keys and a new backup, and logs are kept again', async () => {
  const { name: lost } = JSON.parse(await team.plenum('backup', 'team', '-o', 'json'));
  const store = ['pvc/data-plenum-object-store-0', 'pod/plenum-object-store-0'];
  await output(kubernetes.kubectl(['-n', plenumNamespace, 'delete', ...store]));

  await soon(async () => {
    const names = (await team.get()).status!.backups!.newest!.map(({ name }) => name);
    expect(names).toHaveLength(1);
    expect(names).not.toContain(lost);
  });
  await team.reaches('BackedUp', 'BackedUp');
  expect(await team.kubectl('get', 'events')).toContain('BucketRemade');
  await team.reaches('LogStorageReady', 'EarlierLogsLost');
  expect(await target.runsThrough(async () => {})).toEqual(eachOnce);
});

test('a namespace with a cluster, tasks and a plan is deleted while the object store is down', async () => {
  const { client } = kubernetes;
  const { namespace } = team;
  const plans = plansIn(client, namespace);
  await plans.grant([everything]);
  await plans.apply('slow', {
    run: 'wait',
    resources: { waiter: shell('sleep 600') },
    tasks: { wait: { pipe: { file: '/shared/never', key: 'never' }, resources: ['waiter'] } },
  });
  await target.queue.task('long', { container: shell('sleep 600') });
  await Promise.all([
    target.queue.until('long', { state: 'Running' }),
    plans.until('slow', { state: 'Running' }),
  ]);
  const bucket = await team.secret('logs-bucket', 'bucket');
  const records = async () =>
    (await client.list(kube.secrets, { namespace: plenumNamespace }))
      .filter(({ metadata }) => metadata.name.startsWith('bucket-'))
      .flatMap(({ data }) => Object.values(data).map(atob))
      .join();
  expect(await records()).toContain(bucket);

  await team.edit({ database: { deletionPolicy: 'Purge' } });
  const store = { namespace: plenumNamespace, name: 'plenum-object-store' };
  await target.scale(kube.statefulSets, store, 0);
  try {
    await soon(async () => expect(await target.podsOf('object-store')).toEqual([]));
    await client.delete(kube.namespaces, { name: namespace });
    await soon(async () => expect(await client.get(kube.namespaces, { name: namespace })).toBeUndefined());
  } finally {
    await target.scale(kube.statefulSets, store, 1);
  }
  await soon(async () =>
    expect(await records(), 'the bucket goes once the store is back').not.toContain(bucket),
  );
});
