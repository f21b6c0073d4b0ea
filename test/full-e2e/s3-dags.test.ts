// DAGs from a bucket that Plenum makes, and logs in one that it is given.
import { cp, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { namespaces, pods } from '../../src/kube/resources.ts';
import { airflow, probeFolder, putSecret, restricted, soon, type Airflow } from '../support/airflow.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { platformStore, storeUrl } from '../support/platform-store.ts';

let kubernetes: LocalKubernetes;
let store: Awaited<ReturnType<typeof platformStore>>;
let namespace: string;
let folder: string;
let lake: Airflow;
let ownKey: Record<string, string>;

beforeAll(async () => {
  kubernetes = await localCluster();
  store = await platformStore(kubernetes);
  namespace = await kubernetes.createNamespace('s3', restricted);
  folder = await mkdtemp(join(tmpdir(), 'plenum-dags-'));
  await cp(probeFolder, folder, { recursive: true });
  await store.admin.ensureBucket(namespace);
  const { accessKeyId, secretAccessKey } = await store.admin.grant({ bucket: namespace, user: namespace });
  ownKey = { 'access-key-id': accessKeyId, 'secret-access-key': secretAccessKey };

  lake = airflow(kubernetes, namespace, 'lake');
  await lake.create({
    dags: { source: 's3', interval: '1h', s3: { type: 'stackland-storage' } },
    executor: { kubernetes: { warmPods: 1 } },
  });
});

afterAll(async () => {
  await kubernetes.client.delete(namespaces, { name: namespace });
  await store.admin.remove(namespace, [{ bucket: namespace, user: namespace }]);
  store.close();
  await rm(folder, { recursive: true });
});

test('task logs can be moved later; a missing Secret, a wrong key and a wrong bucket each have their reason', async () => {
  const s3 = {
    endpointUrl: storeUrl,
    forcePathStyle: true,
    subPath: 'airflow/logs',
    credentialsSecretRef: { name: 'own' },
  };
  await lake.reaches('LogStorageReady', 'LogStorageReady');
  await lake.edit({ taskLogs: { type: 's3', s3: { ...s3, bucket: 'someone-elses' } } });
  await lake.reaches('LogStorageReady', 'SecretNotFound');
  await putSecret(kubernetes, namespace, 'own', { ...ownKey, 'secret-access-key': 'wrong' });
  await lake.reaches('LogStorageReady', 'AuthenticationFailed');
  await putSecret(kubernetes, namespace, 'own', ownKey);
  await soon(async () =>
    expect((await lake.condition('LogStorageReady'))?.message).toContain('someone-elses'),
  );

  await lake.edit({ taskLogs: null });
  await lake.edit({ taskLogs: { type: 's3', s3: { ...s3, bucket: namespace } } });
  await lake.reaches('LogStorageReady', 'LogStorageReady');
});

test('an empty bucket is a Ready cluster, with no volume but the database’s', async () => {
  await lake.reaches('Ready', 'Ready');
  expect((await lake.get()).status?.dags?.count).toBe(0);
  const claims = (await lake.pods()).flatMap(({ spec }) =>
    spec?.volumes?.flatMap((it) => it.persistentVolumeClaim?.claimName ?? []),
  );
  expect(claims).toEqual(['lake-database']);
});

test('pushed DAGs run without waiting for the interval, and log to the given bucket', async () => {
  await lake.plenum('dags', 'push', 'lake', folder);
  const run = await lake.trigger('single', 'pushed');
  expect(await run.end()).toBe('success');
  await soon(async () => expect(await lake.pods('task')).toEqual([]));
  expect(await run.log('look')).toContain('looking at edition first');
  expect(await store.keys(namespace)).toEqual([
    'airflow/logs/dag_id=single/run_id=pushed/task_id=look/attempt=1.log',
  ]);
});

test('a run on a changed helper module keeps its code through later edits, pruning and clearing', async () => {
  // Each of the same size, which a sync by size alone would miss.
  const push = async (name: string) => {
    await writeFile(join(folder, 'lib/helpers.py'), `EDITION = "${name}"\n`);
    await lake.plenum('dags', 'push', 'lake', folder);
    await lake.parses(name);
  };
  await push('other');
  const run = await lake.trigger('single', 'cleared');
  expect(await run.end()).toBe('success');
  await push('third');

  // The server prunes as it starts. Only a snapshot that was never live is unused.
  await writeFile(join(folder, 'lib/helpers.py'), 'EDITION = (\n');
  await expect(lake.plenum('dags', 'push', 'lake', folder)).rejects.toThrow('SyntaxError');
  await push('third');
  await lake.sql("update plenum.snapshot set retired_at = retired_at - interval '1 day'");
  expect(await lake.sql('select count(*) from plenum.snapshot')).toBe('5');
  await kubernetes.client.delete(pods, (await lake.pods('dag-server'))[0]!.metadata);
  await soon(async () => expect(await lake.sql('select count(*) from plenum.snapshot')).toBe('4'));

  await lake.api('POST', `${run.path}/clear`, { dry_run: false });
  await soon(async () => expect(await run.task('look')).toMatchObject({ state: 'success', try_number: 2 }));
  expect(await run.xcom('look')).toMatchObject({ edition: 'other' });
});

test.for([
  [
    's3',
    () => ({
      s3: {
        bucket: namespace,
        subPath: 'airflow',
        endpointUrl: storeUrl,
        forcePathStyle: true,
        credentialsSecretRef: { name: 'own' },
      },
    }),
  ],
  [
    'stackland-storage',
    () => ({ stacklandStorage: { bucketRef: namespace, accessKeyRef: 'own', subPath: 'airflow' } }),
  ],
] as const)('DAGs sync from an existing bucket of type %s', async ([type, block]) => {
  // With no such version only the database and the DAG server start, which spares a whole Airflow.
  const reader = airflow(kubernetes, namespace, 'reader');
  await reader.create({ version: '3.99.0', dags: { source: 's3', s3: { type, ...block() } } });
  await reader.reaches('DAGsSynced', 'Synced');
  expect(await reader.sql('select manifest from plenum.snapshot')).toContain(
    'logs/dag_id=single/run_id=pushed',
  );
  await reader.plenum('delete', 'reader', '--yes');
});

test('deletion keeps the bucket that Plenum made; Purge removes it, and never the one that it was given', async () => {
  const made = await lake.secret('dags-bucket', 'bucket');
  const { spec } = await lake.get();
  await lake.plenum('delete', 'lake', '--yes');
  expect(await store.keys(made)).toContain('probes.py');

  await lake.create({ ...spec, pause: true, database: { deletionPolicy: 'Purge' } });
  await lake.reaches('DAGsSynced', 'Synced');
  expect(await lake.secret('dags-bucket', 'bucket')).toBe(made);
  await lake.plenum('delete', 'lake', '--yes');
  await soon(() => expect(store.keys(made)).rejects.toHaveProperty('reason.name', 'BucketNotFound'));
  expect(await store.keys(namespace)).not.toEqual([]);
});
