import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { jobs } from '../../src/kube/resources.ts';
import { airflow, edition, probeDags, soon } from '../support/airflow.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';

let kubernetes: LocalKubernetes;
let original: SharedAirflow;

beforeAll(async () => {
  kubernetes = await localCluster();
  original = await sharedAirflow(kubernetes, { dags: { ...probeDags, ...edition('backed-up') } });
});

test('a backup restores into a new cluster, with its history, its old code and working connections', async () => {
  const id = `backup-${Date.now()}`;
  await original.parses('backed-up');
  expect(await (await original.trigger('single', id)).end()).toBe('success');
  await original.api('POST', '/connections', {
    connection_id: id,
    conn_type: 'generic',
    extra: '{"region": "north"}',
  });

  const backup = JSON.parse(await original.plenum('backup', original.name, '-o', 'json'));
  expect(backup).toMatchObject({ cause: 'request', airflowVersion: '3.3.2' });
  expect((await original.get()).status!.backups!.newest![0].name).toBe(backup.name);

  // From now on, only the backup has the code that the run began with.
  await original.repository.commit(edition('later'));
  const restored = airflow(kubernetes, original.namespace, 'restored');
  const stacklandStorage = {
    bucketRef: await original.secret('backups-bucket', 'bucket'),
    accessKeyRef: `${original.name}-backups-bucket`,
  };
  onTestFinished(() => restored.plenum('delete', restored.name, '--yes'));
  await restored.create({
    dags: (await original.get()).spec.dags,
    executor: { kubernetes: { warmPods: 0 } },
    database: { restoreFrom: { storage: { stacklandStorage }, backup: backup.name } },
  });
  await restored.reaches('Ready', 'Ready');
  expect((await restored.get()).status!.completed!.restore).toBe(true);
  const labelSelector = 'app.kubernetes.io/component=restore';
  const [job] = await kubernetes.client.list(jobs, { namespace: restored.namespace, labelSelector });
  expect(job.status!.failed).toBeUndefined();

  expect(await restored.sql(`SELECT extra LIKE 'gAAAA%' FROM connection WHERE conn_id = '${id}'`)).toBe('t');
  expect(JSON.parse((await restored.api('GET', `/connections/${id}`)).extra)).toEqual({ region: 'north' });
  const run = `/dags/single/dagRuns/${id}`;
  expect((await restored.api('GET', run)).state).toBe('success');

  await restored.api('POST', `${run}/clear`, { dry_run: false });
  await soon(async () =>
    expect(await restored.api('GET', `${run}/taskInstances/look`)).toMatchObject({
      state: 'success',
      try_number: 2,
    }),
  );
  const { value } = await restored.api('GET', `${run}/taskInstances/look/xcomEntries/return_value`);
  expect(value).toMatchObject({ edition: 'backed-up' });
});
