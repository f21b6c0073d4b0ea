import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { soon } from '../support/airflow.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';
import { fullPool, podOfRun, warmDags } from '../support/warm-pods.ts';

let kubernetes: LocalKubernetes;
let cluster: SharedAirflow;

beforeAll(async () => {
  kubernetes = await localCluster();
  cluster = await sharedAirflow(kubernetes, { dags: warmDags });
  await cluster.parses('first');
});

test('a task runs in a pod that waited for it, which from then on is an ordinary task pod', async () => {
  const pool = await fullPool(cluster);
  const id = randomUUID();
  const run = await cluster.trigger('gated', id);
  const { metadata } = await podOfRun(cluster, id);
  expect(pool).toContain(metadata.name);
  expect(metadata.labels).toMatchObject({ dag_id: 'gated', task_id: 'wait', try_number: '1' });
  expect(metadata.annotations).toMatchObject({
    'cluster-autoscaler.kubernetes.io/safe-to-evict': 'false',
    'karpenter.sh/do-not-disrupt': 'true',
  });
  await soon(async () => expect(await run.log('wait')).toContain(`waiting in ${metadata.name}`));

  const visible = [
    await cluster.kubectl('get', 'pod', metadata.name, '-o', 'yaml'),
    await cluster.kubectl('logs', metadata.name),
    await cluster.kubectl('logs', '-l', 'app.kubernetes.io/component=scheduler', '--tail=-1'),
  ];
  expect(visible.join()).not.toMatch(/eyJ[\w-]+\.[\w-]+\.[\w-]+/);
  expect(await cluster.kubectl('exec', metadata.name, '--', 'env')).not.toContain(
    await cluster.secret('keys', 'handover-key'),
  );

  await run.open();
  expect(await run.end()).toBe('success');
  expect(await run.xcom('wait')).toEqual({ pod: metadata.name, edition: 'first', query: 'select 1' });
  await soon(async () => expect(await cluster.pods('task')).toEqual([]));
});

test('of eight claims on one version of each pod, exactly one wins', async () => {
  const pool = await fullPool(cluster);
  const race = `
import json, threading
from concurrent.futures import ThreadPoolExecutor
from plenum_airflow import bytecode; bytecode.restore()
from kubernetes import client, config
from plenum_airflow.warm.pool import WarmPool

config.load_incluster_config()
api, together = client.CoreV1Api(), threading.Barrier(8)
revision = json.loads(api.read_namespaced_config_map("shared-task-template", "shared").data["pool.json"])["revision"]

def claim(_):
    pool = WarmPool(api, "shared")
    pool.refresh(revision)
    together.wait()
    return pool.hand_over("no workload", {"labels": {"app.kubernetes.io/component": "task"}})

print(json.dumps([pod for pod in ThreadPoolExecutor(8).map(claim, range(8)) if pod]))`;
  const won = JSON.parse(
    await cluster.kubectl('exec', 'deploy/shared-scheduler', '--', 'python', '-c', race),
  );
  expect(won.toSorted()).toEqual(pool.toSorted());
  await cluster.kubectl('delete', 'pod', '--wait=false', ...pool);
});

test('a pod_override is honoured, in a new pod', async () => {
  const pool = await fullPool(cluster);
  const run = await cluster.trigger('flavoured', randomUUID());
  expect(await run.end()).toBe('success');
  expect(await run.xcom('report')).toEqual({
    flavour: 'own',
    pod: expect.stringMatching(/^flavoured-report-/),
  });
  expect(await fullPool(cluster)).toEqual(pool);
});
