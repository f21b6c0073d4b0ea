// Git, S3 and a ConfigMap as three sources of the shared cluster, under each executor.
import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { soon } from '../support/airflow.ts';
import { localCluster } from '../support/local-cluster.ts';
import { pushReportingDag, reportingDag } from '../support/reporting-dag.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';

let team: SharedAirflow;

const extraDags = [
  { name: 'lake', source: 's3', s3: { type: 'stackland-storage' } },
  { name: 'sandbox', source: 'configMap', configMap: { name: 'sandbox-dags' } },
];
const passing = { name: 'passing', source: 'configMap', configMap: { name: 'passing-dags' } };

async function expectTaskFromEachSource(pod: RegExp) {
  const runOf = async (dag: string) => {
    const run = await team.trigger(dag, randomUUID());
    expect(await run.end(), dag).toBe('success');
    expect(await run.xcom('report')).toEqual({ value: dag, pod: expect.stringMatching(pod) });
  };
  await Promise.all(['from_git', 'from_s3', 'from_config_map'].map(runOf));
}

beforeAll(async () => {
  team = await sharedAirflow(await localCluster(), {
    dags: { 'from_git.py': reportingDag('from_git') },
    spec: { extraDags: [...extraDags, passing] },
  });
  await pushReportingDag(team, 'lake', 'from_s3');
  await pushReportingDag(team, 'sandbox', 'from_config_map');
  await pushReportingDag(team, 'passing', 'from_passing');
  await team.reaches('DAGsSynced', 'Synced');
});

test('under the Kubernetes executor, a task runs from each source', async () => {
  await expectTaskFromEachSource(/^(?!shared-worker-)/);
  await soon(async () => expect((await team.api('GET', '/dags/from_passing')).is_stale).toBe(false));
});

test('under Celery, a task runs from each source', async () => {
  await team.respecify({ extraDags, executor: { celery: {} } });
  await team.reaches('Ready', 'Ready');
  await expectTaskFromEachSource(/^shared-worker-/);
});

test('the DAGs of the source that was removed meanwhile have left Airflow', async () => {
  await soon(async () => {
    const { dags } = await team.api('GET', '/dags');
    expect(dags.map(({ dag_id }) => dag_id)).toEqual(['from_config_map', 'from_git', 'from_s3']);
  });
  expect((await team.get()).status?.extraDags?.map(({ name }) => name)).toEqual(['lake', 'sandbox']);
});
