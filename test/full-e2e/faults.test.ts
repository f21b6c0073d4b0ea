// Faults of a cluster's own pods. test/full/platform-faults.test.ts has those that reach every cluster.
import { setTimeout as outage } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import * as kube from '../../src/kube/resources.ts';
import { soon, type Airflow } from '../support/airflow.ts';
import { eachOnce, startFaultTarget, type FaultTarget } from '../support/faults.ts';
import { output } from '../support/kubernetes.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';

let kubernetes: LocalKubernetes;
let target: FaultTarget;
let team: Airflow;

beforeAll(async () => {
  kubernetes = await localCluster();
  target = await startFaultTarget(kubernetes);
  team = target.team;
});
afterAll(() => kubernetes.client.delete(kube.namespaces, { name: team.namespace }));

const restartsOf = (pod) => pod.status.containerStatuses?.[0].restartCount ?? 0;

test.for(['api-server', 'triggerer', 'dag-processor', 'dag-server', 'database'])(
  'when the %s is killed, each task runs once',
  async (component) => {
    expect(await target.runsThrough(() => target.kill(component))).toEqual(eachOnce);
  },
);

test('when the scheduler is killed again and again, each task runs once and no finished pod stays', async () => {
  const thrice = async () => {
    for (let time = 0; time < 3; time++) await target.kill('scheduler');
  };
  expect(await target.runsThrough(thrice)).toEqual(eachOnce);
});

test('a scheduler that hangs is restarted, and the cluster is not Ready meanwhile', async () => {
  const [pod] = await target.podsOf('scheduler');
  await output(target.inPod(pod, 'kill -STOP $(cut -d" " -f1 /proc/1/task/1/children)'));
  expect(await team.reaches('Ready', 'Starting')).toContain('scheduler');
  await team.reaches('Ready', 'Ready');
  expect((await target.podsOf('scheduler')).map(restartsOf)).toEqual([restartsOf(pod) + 1]);
});

test.for([
  ['api-server', kube.deployments],
  ['database', kube.statefulSets],
] as const)(
  'while the %s is down for 60 s, tasks keep running and nothing restarts more than once',
  async ([component, kind]) => {
    const before = new Map((await team.pods()).map((pod) => [pod.metadata.uid, restartsOf(pod)]));
    const stopFor60s = async () => {
      await team.edit({ reconciliationPaused: true });
      await soon(async () =>
        expect(JSON.stringify((await team.get()).status)).toContain('ReconciliationPaused'),
      );
      await target.scale(kind, { namespace: team.namespace, name: `team-${component}` }, 0);
      await soon(async () => expect(await target.podsOf(component)).toEqual([]));
      await outage(60_000);
      await team.edit({ reconciliationPaused: false });
    };
    expect(await target.runsThrough(stopFor60s)).toEqual(eachOnce);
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
  const children = (...verb) => team.kubectl(...verb, kinds, '-l', 'plenum.dev/cluster=team');
  const [before, runs] = [
    await children('get', '-o', 'name'),
    await team.sql('SELECT count(*) FROM dag_run'),
  ];
  const [{ metadata: old }] = await target.podsOf('api-server');
  await children('delete', '--wait=false');
  await soon(async () => expect(await kubernetes.client.get(kube.pods, old)).toBeUndefined());
  await team.reaches('Ready', 'Ready');
  expect(await children('get', '-o', 'name')).toBe(before);
  await soon(async () => expect((await team.api('GET', '/dags/~/dagRuns')).total_entries).toBe(Number(runs)));
});
