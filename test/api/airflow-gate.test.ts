import { createHash } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { airflowClusters } from '../../src/api/airflow/cluster.ts';
import { timestamp } from '../../src/kube/clock.ts';
import * as kube from '../../src/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import { git, movableClock, startPlatform } from './airflow-fixture.ts';

const clock = movableClock();
let platform: Awaited<ReturnType<typeof startPlatform>>;
let client: typeof platform.plane.client;

beforeAll(async () => {
  platform = await startPlatform();
  client = platform.plane.client;
  await platform.runOperator({ clock });
});
afterAll(() => platform.stop());

const candidate = (checkId: string, rest = {}) => ({
  revision: checkId,
  version: checkId,
  checkId,
  verdict: 'Checking',
  ...rest,
});
const commit = (cluster, id: string) =>
  cluster.inside.reportGate(
    { pending: [{ id, source: 'dags', isFolder: false }] },
    { candidate: candidate(id) },
  );
const callsOf = (cluster, name: string) =>
  cluster.inside.gateCalls.filter(([each]) => each === name).map((call) => call.slice(1));
const lastCall = (cluster, name: string, count = 1) =>
  eventually(() => {
    expect(callsOf(cluster, name).length).toBeGreaterThanOrEqual(count);
    return callsOf(cluster, name).at(-1);
  });
const annotate = (cluster, annotations) =>
  client.patch(airflowClusters, cluster.ref, { metadata: { annotations } });
const podNames = async (cluster) =>
  (await cluster.list(kube.pods, 'gate')).map(({ metadata }) => metadata.name);
function end(cluster, name: string, terminated: object) {
  const state = { terminated: { finishedAt: timestamp(clock.now()), ...terminated } };
  const containerStatuses = [
    { name: 'base', image: 'airflow', imageID: '', ready: false, restartCount: 0, state },
  ];
  return client.patch(
    kube.pods,
    { namespace: cluster.namespace, name },
    { status: { phase: 'Failed', containerStatuses } },
    'status',
  );
}

test('a check gets a confined pod, which a newer commit takes away', async () => {
  const cluster = await platform.readyCluster();
  expect(await podNames(cluster)).toEqual([]);
  commit(cluster, 'one');
  expect(await cluster.shows('DAGsSynced', 'Checking')).toMatchObject({ phase: 'Ready' });
  const [, first] = await lastCall(cluster, 'assign');
  const [{ spec }] = await cluster.list(kube.pods, 'gate');
  expect(spec.automountServiceAccountToken).toBe(false);
  expect(spec.containers[0].env.flatMap(({ valueFrom }) => valueFrom?.secretKeyRef?.key ?? [])).toEqual([
    'dag-gate-token',
  ]);

  commit(cluster, 'two');
  const [id, second] = await lastCall(cluster, 'assign', 2);
  expect([id, second.pod === first.pod]).toEqual(['two', false]);
  await eventually(async () => expect(await podNames(cluster)).toEqual([second.pod]));
});

test('a hold is told, and checked again only when its surroundings change', async () => {
  const cluster = await platform.readyCluster();
  commit(cluster, 'one');
  const [, { environment }] = await lastCall(cluster, 'assign');
  const problems = [
    { file: 'a.py', message: 'Traceback:\n  File "a.py"\nImportError: no pandas\nsee the docs\n' },
  ];
  cluster.inside.reportGate(
    { pending: [] },
    { candidate: candidate('one', { verdict: 'Held', environment, problems, problemCount: 1 }) },
  );
  const message = 'Revision one is held, and first keeps running. a.py: ImportError: no pandas';
  expect(await cluster.shows('DAGsSynced', 'RevisionHeld')).toMatchObject({
    status: 'False',
    phase: 'Ready',
    message,
  });
  await eventually(async () =>
    expect(await cluster.list(kube.events)).toContainEqual(
      expect.objectContaining({ type: 'Warning', reason: 'RevisionHeld', message }),
    ),
  );
  await cluster.requestSync();
  expect(callsOf(cluster, 'resume')).toEqual([]);

  await cluster.setConfigMap('plugins', { 'one.py': '' });
  await cluster.patch({ plugins: { configMapRef: { name: 'plugins' } } });
  expect(await lastCall(cluster, 'resume')).toEqual(['dags', 'one']);
});

test('a pod that fails passes nothing and is replaced, but one that runs out of memory fails the check', async () => {
  const cluster = await platform.readyCluster();
  commit(cluster, 'one');
  const [, first] = await lastCall(cluster, 'assign');
  await end(cluster, first.pod, { exitCode: 1, message: 'NoAnswer: the API server' });
  expect((await cluster.shows('DAGsSynced', 'CheckUnavailable')).message).toContain(
    'NoAnswer: the API server',
  );
  clock.advance(21_000);
  const [, second] = await lastCall(cluster, 'assign', 2);
  await cluster.requestSync();
  await cluster.shows('DAGGateReady', 'CheckUnavailable');
  expect(callsOf(cluster, 'report')).toEqual([]);

  await end(cluster, second.pod, { exitCode: 137, reason: 'OOMKilled' });
  expect((await lastCall(cluster, 'report'))[1].problems[0].message).toContain('out of memory');
});

test('a frozen pod fails the check', async () => {
  const cluster = await platform.readyCluster({ dags: { git, gate: { timeout: '10s' } } });
  commit(cluster, 'one');
  const [, { pod }] = await lastCall(cluster, 'assign');
  const state = { running: { startedAt: timestamp(clock.now()) } };
  const containerStatuses = [
    { name: 'base', image: 'airflow', imageID: '', ready: true, restartCount: 0, state },
  ];
  await client.patch(
    kube.pods,
    { namespace: cluster.namespace, name: pod },
    { status: { containerStatuses } },
    'status',
  );
  await cluster.requestSync();
  expect(callsOf(cluster, 'report')).toEqual([]);
  clock.advance(131_000);
  expect((await lastCall(cluster, 'report'))[1].problems[0].message).toContain('gate.timeout, which is 10s');
});

test('a pod stands by for ten minutes after a check, and takes the next', async () => {
  const cluster = await platform.readyCluster();
  const ends = () =>
    cluster.inside.reportGate({ pending: [], lastEndedAt: timestamp(clock.now()) }, { candidate: undefined });
  ends();
  await eventually(async () => expect(await podNames(cluster)).toHaveLength(1));
  const [standby] = await podNames(cluster);
  commit(cluster, 'one');
  expect((await lastCall(cluster, 'assign'))[1].pod).toBe(standby);
  ends();
  await eventually(async () =>
    expect(await podNames(cluster)).toEqual([expect.not.stringContaining(standby)]),
  );
  clock.advance(601_000);
  await eventually(async () => expect(await podNames(cluster)).toEqual([]));
});

test('a quota that refuses the pod is named, and the cluster stays Ready', async () => {
  const cluster = await platform.readyCluster();
  const [metadata, hard] = [{ namespace: cluster.namespace, name: 'full' }, { pods: '1' }];
  await client.create(kube.resourceQuotas, { metadata, spec: { hard } });
  await client.patch(kube.resourceQuotas, metadata, { status: { hard, used: hard } }, 'status');
  await eventually(() =>
    expect(cluster.addPod('task', crypto.randomUUID(), {})).rejects.toThrow('exceeded quota'),
  );
  commit(cluster, 'one');
  expect(await cluster.shows('DAGsSynced', 'CheckUnavailable')).toMatchObject({
    phase: 'Ready',
    message: expect.stringContaining('exceeded quota: full'),
  });
  await client.patch(kube.resourceQuotas, metadata, { status: { used: { pods: '0' } } }, 'status');
  await eventually(() => {
    clock.advance(21_000);
    expect(callsOf(cluster, 'assign')).not.toEqual([]);
  });
});

test('a stuck rollout is named as what keeps a check from running', async () => {
  const cluster = await platform.readyCluster();
  const conditions = [{ type: 'ReplicaFailure', status: 'True', message: 'exceeded quota' }];
  const rollout = (status) =>
    client.patch(kube.deployments, cluster.childRef('triggerer'), { status }, 'status');
  await rollout({ updatedReplicas: 0, conditions });
  commit(cluster, 'one');
  expect((await cluster.shows('DAGsSynced', 'CheckUnavailable')).message).toMatch(
    /triggerer.*exceeded quota/,
  );
  await rollout({ updatedReplicas: 1, conditions: null });
  expect((await lastCall(cluster, 'assign'))[0]).toBe('one');
});

test('a folder reaches the DAG server only as it was asked for, and a request for a rollback only until it is answered', async () => {
  const cluster = await platform.readyCluster();
  async function ask(id: string, stored: string) {
    await client.create(kube.configMaps, {
      metadata: cluster.childRef(`check-${id}-0`),
      binaryData: { part: btoa(stored) },
    });
    const sha256 = createHash('sha256').update('mine').digest('hex');
    await annotate(cluster, {
      [`check.plenum.dev/${id}`]: JSON.stringify({
        source: 'dags',
        parts: 1,
        sha256,
        at: timestamp(clock.now()),
      }),
    });
  }
  await ask('swapped', 'theirs');
  await cluster.until(({ status }) =>
    expect(status.folderChecks).toMatchObject([{ id: 'swapped', problemCount: 1 }]),
  );
  await ask('whole', 'mine');
  expect(await lastCall(cluster, 'uploadFolder')).toEqual(['dags', 'whole', Buffer.from('mine')]);
  cluster.inside.reportGate({ folderResults: [{ id: 'whole', problemCount: 0 }] });
  await cluster.until(({ status }) =>
    expect(status.folderChecks).toContainEqual({ id: 'whole', problemCount: 0 }),
  );
  expect(await cluster.child(kube.configMaps, 'check-whole-0')).toBeUndefined();

  const request = { id: 'back', action: 'rollback', source: 'dags', newest: 2 };
  await annotate(cluster, { 'plenum.dev/revision-request': JSON.stringify(request) });
  await eventually(() => expect(cluster.inside.revisionRequests[0]).toEqual(request));
  cluster.inside.reportSource({ revisionRequest: { id: 'back' }, rolledBackFrom: 'second' });
  await cluster.shows('DAGsSynced', 'RolledBack');
  // As after the server's restart.
  cluster.inside.reportSource({ revisionRequest: undefined });
  cluster.inside.revisionRequests = [];
  await cluster.requestSync();
  expect(cluster.inside.revisionRequests).toEqual([]);
});

test('packages from a DAG source need trust in its authors', async () => {
  const cluster = await platform.draft();
  const dependencies = { requirementsRef: { dagSource: {} } };
  await expect(cluster.apply({ dependencies })).rejects.toThrow('needs trustDagAuthors');
  cluster.inside.reportSource({ version: 'first' });
  await cluster.apply({ dependencies, trustDagAuthors: true });
  expect((await cluster.shows('DependenciesReady', 'RequirementsNotFound')).message).toContain(
    '"requirements.txt"',
  );

  // The commit that mends it must be able to pass.
  cluster.inside.files['one/requirements.txt'] = '# none\n';
  commit(cluster, 'one');
  expect(await lastCall(cluster, 'assign')).toMatchObject(['one', { newPackages: false }]);
});
