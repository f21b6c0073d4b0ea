// The default buckets of logs and backups, on a real object store: what they keep, and what happens when they are lost.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { secretData, secretValue, controlledBy } from '../../src/kube/objects.ts';
import * as kube from '../../src/kube/resources.ts';
import { withBucket } from '../../src/storage/bucket.ts';
import { eventually } from '../support/eventually.ts';
import { startPlatformWithStore } from './store-fixture.ts';

let stage, platform, client;

beforeAll(async () => {
  stage = await startPlatformWithStore();
  ({ platform } = stage);
  ({ client } = platform.plane);
});
afterAll(() => stage.stop());

const hour = 3_600_000;
const variable = (template, name) => template.spec.containers[0].env.find((it) => it.name === name);
const keepsLogs = async (cluster) =>
  variable((await cluster.templates()).task, 'AIRFLOW_CONN_PLENUM_LOGS') !== undefined;
const expiryOf = async (cluster) => variable((await cluster.templates()).cleanup, 'PLENUM_LOG_EXPIRY');

async function asTask(cluster, use) {
  const { login, password } = JSON.parse(
    secretValue(await cluster.child(kube.secrets, 'log-connection'), 'connection'),
  );
  const credentials = { accessKeyId: login, secretAccessKey: password };
  const bucket = await stage.bucketOf(cluster, 'logs');
  return withBucket(
    { endpointUrl: stage.store.endpointUrl, bucket, credentials, forcePathStyle: true },
    undefined,
    use,
  );
}

test("logs are kept by default, with a key that can't delete, and `none` can be set and unset", async () => {
  const cluster = await platform.readyCluster();
  expect(await cluster.shows('LogStorageReady', 'LogStorageReady')).toMatchObject({ status: 'True' });
  await asTask(cluster, (bucket) => bucket.put('a.log', Buffer.from('x')));
  await expect(asTask(cluster, (bucket) => bucket.delete('a.log'))).rejects.toThrow('may not delete');
  expect([await keepsLogs(cluster), await expiryOf(cluster)]).toEqual([true, expect.anything()]);

  await cluster.patch({ taskLogs: { type: 'none' } });
  expect(await cluster.shows('LogStorageReady', 'LogsNotKept')).toMatchObject({ status: 'False' });
  await cluster.reaches('Ready');
  expect(await keepsLogs(cluster)).toBe(false);
  await cluster.patch({ taskLogs: { type: 'stackland-storage' } });
  await cluster.reaches('Ready');
  expect([await keepsLogs(cluster), await expiryOf(cluster)]).toEqual([true, undefined]);
  await asTask(cluster, (bucket) => bucket.get('a.log'));
  await expect(cluster.patch({ taskLogs: { type: 's3', s3: { bucket: 'b' } } })).rejects.toThrow(
    "can't be changed",
  );

  stage.clock.advance(hour);
  await cluster.patch({ taskLogs: null });
  await cluster.reaches('Ready');
  expect(Date.parse(JSON.parse((await expiryOf(cluster)).value).from)).toBeGreaterThan(Date.now() + hour / 2);
});

test.concurrent.for([
  [{ config: { logging: { remote_logging: 'True' } } }, 'OwnRemoteLogging'],
  [
    { executor: { kubernetes: { env: [{ name: 'AIRFLOW__LOGGING__REMOTE_LOGGING', value: 'true' }] } } },
    'OwnRemoteLogging',
  ],
  [
    {
      podTemplate: { spec: { containers: [{ name: 'base', envFrom: [{ configMapRef: { name: 'own' } }] }] } },
    },
    'OwnRemoteLogging',
  ],
  [{ config: { logging: { remote_logging: 'False' } } }, 'LogsNotKept'],
])("the user's own remote logging wins: %j", async ([spec, reason]) => {
  const cluster = await platform.draft();
  await cluster.setConfigMap('own', { AIRFLOW__LOGGING__REMOTE_LOGGING: 'True' });
  await cluster.apply(spec);
  await cluster.reaches('Ready');
  await cluster.shows('LogStorageReady', reason);
  expect([await keepsLogs(cluster), await stage.bucketOf(cluster, 'logs')]).toEqual([false, undefined]);
});

test('BackedUp holds only while the bucket has a backup that is as recent as the schedule implies', async () => {
  const cluster = await stage.served();
  expect(await cluster.shows('BackedUp', 'BackupsScheduled')).toMatchObject({
    status: 'False',
    phase: 'Ready',
  });
  await stage.nightly(cluster);
  expect(await cluster.shows('BackedUp', 'BackedUp')).toMatchObject({ status: 'True' });
  stage.clock.advance(26 * hour);
  await cluster.shows('BackedUp', 'BackupOverdue');

  await cluster.patch({ database: { backup: { schedule: 'never' } } });
  await cluster.shows('BackedUp', 'BackedUp');
  expect(await cluster.child(kube.cronJobs, 'backup')).toBeUndefined();
  await stage.admin.withBucket({ bucket: await stage.bucketOf(cluster, 'backups') }, undefined, (bucket) =>
    bucket.deletePrefix(''),
  );
  stage.clock.advance(61_000);
  await cluster.shows('BackedUp', 'BackupsLost');
  expect((await cluster.get()).status.backups.newest).toBeUndefined();
});

test('a store that is nearly full shows', async () => {
  const cluster = await platform.readyCluster();
  for (const [ratio, reason] of [
    [0.95, 'StoreNearlyFull'],
    [0.5, 'LogStorageReady'],
  ]) {
    stage.storeUsage.ratio = ratio;
    stage.storeUsage.onChange();
    expect(await cluster.shows('LogStorageReady', reason)).toMatchObject({ phase: 'Ready' });
  }
});

test('a bucket that release 0.1.0 made keeps its key and its files', async () => {
  const cluster = await platform.draft();
  const owner = await cluster.apply({ reconciliationPaused: true, dags: { source: 's3', s3: {} } });
  const bucket = 'plenum-dags-0123';
  await stage.admin.ensureBucket(bucket);
  const key = await stage.admin.grant({ bucket, user: bucket });
  const labels = { 'app.kubernetes.io/instance': 'plenum', 'app.kubernetes.io/managed-by': 'plenum' };
  await client.create(kube.secrets, {
    metadata: {
      namespace: 'plenum-system',
      name: `bucket-${owner.metadata.uid}-dags`,
      labels: { ...labels, 'app.kubernetes.io/component': 'bucket' },
      annotations: { 'plenum.dev/made-for': `${cluster.namespace}/demo` },
    },
    data: secretData({ bucket }),
  });
  const data = secretData({
    bucket,
    'access-key-id': key.accessKeyId,
    'secret-access-key': key.secretAccessKey,
  });
  const metadata = {
    ...cluster.childRef('dags-bucket'),
    labels: { ...labels, 'plenum.dev/cluster': 'demo' },
    ownerReferences: [controlledBy(owner)],
  };
  await client.apply(kube.secrets, { metadata, data });

  await cluster.patch({ reconciliationPaused: false });
  await cluster.reaches('Ready');
  const secret = await cluster.child(kube.secrets, 'dags-bucket');
  expect(secret.data).toMatchObject(data);
  expect([secret.metadata.ownerReferences, secret.metadata.labels['app.kubernetes.io/instance']]).toEqual([
    undefined,
    undefined,
  ]);
});

test('a store that has lost everything is noticed and repaired, and a new backup is taken at once', async () => {
  const cluster = await stage.served({ dags: { source: 's3', s3: {} } });
  const lost = await stage.nightly(cluster);
  await stage.store.restart(async () => {
    stage.clock.advance(61_000);
    expect(await cluster.shows('LogStorageReady', 'Unreachable')).toMatchObject({
      status: 'False',
      phase: 'Ready',
    });
    expect(await cluster.shows('BackedUp', 'Unreachable')).toMatchObject({ status: 'False' });
    expect([await keepsLogs(cluster), await cluster.child(kube.cronJobs, 'backup')]).toEqual([
      true,
      expect.anything(),
    ]);
    await stage.store.wipe();
  });

  await cluster.shows('BackedUp', 'BackupsLost');
  await cluster.shows('LogStorageReady', 'EarlierLogsLost');
  await asTask(cluster, (bucket) => bucket.put('b.log', Buffer.from('x')));
  const fresh = await stage.playBackup(cluster);
  await cluster.shows('BackedUp', 'BackedUp');
  const { stdout } = await cluster.plenum('backups');
  expect([stdout.includes(fresh), stdout.includes(lost)]).toEqual([true, false]);
  await eventually(async () =>
    expect((await cluster.list(kube.events)).filter(({ reason }) => reason === 'BucketRemade')).toHaveLength(
      3,
    ),
  );
  await stage.admin.withBucket({ bucket: await stage.bucketOf(cluster, 'dags') }, undefined, (bucket) =>
    bucket.get('.plenum-bucket-was-lost'),
  );
});

test('with no store a cluster serves, and says what is lost', async () => {
  await platform.runOperator({ objectStore: undefined });
  const cluster = await platform.readyCluster();
  expect(await cluster.shows('LogStorageReady', 'NoObjectStore')).toMatchObject({
    status: 'False',
    message: expect.stringContaining('goes with its pod'),
  });
  expect(await cluster.shows('BackedUp', 'NoObjectStore')).toMatchObject({
    status: 'False',
    message: expect.stringContaining('all history'),
  });
  await cluster.patch({ taskLogs: { type: 'stackland-storage' } });
  await cluster.reaches('Failed');
});
