// What stays when a cluster goes. The clusters are paused, since only their databases matter here.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { secretValue } from '../../src/kube/objects.ts';
import { configMaps, namespaces, secrets, volumeClaims } from '../../src/kube/resources.ts';
import { airflow, putSecret, restricted, soon, type Airflow } from '../support/airflow.ts';
import { output } from '../support/kubernetes.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';

const base = { pause: true, dags: { source: 'configMap', configMap: { name: 'dags' } } };
const pools = `SELECT string_agg(pool, ',' ORDER BY pool) FROM slot_pool`;

let kubernetes: LocalKubernetes;
let team: Airflow;
let fernetKey: string;
const made: string[] = [];

async function clusterInNewNamespace(name: string) {
  const namespace = await kubernetes.createNamespace('outliving', restricted);
  made.push(namespace);
  await kubernetes.client.create(configMaps, {
    metadata: { namespace, name: 'dags' },
    data: { 'none.py': '' },
  });
  return airflow(kubernetes, namespace, name);
}

beforeAll(async () => {
  kubernetes = await localCluster();
  team = await clusterInNewNamespace('team');
  await team.create({ ...base, database: { deletionPolicy: 'Retain' } });
  await team.reaches('MigrationReady', 'Migrated');
  await team.sql(`INSERT INTO slot_pool (pool, slots, include_deferred) VALUES ('heirloom', 1, false)`);
  fernetKey = await team.secret('fernet-key', 'fernet-key');
});
afterAll(() => Promise.all(made.map((name) => kubernetes.client.delete(namespaces, { name }))));

test('backups are taken on schedule, and old ones go', async () => {
  const requested = JSON.parse(await team.plenum('backup', 'team', '-o', 'json'));
  await team.edit({ database: { backup: { schedule: '* * * * *', keep: 1 } } });
  await soon(async () =>
    expect((await team.get()).status!.backups!.newest).toMatchObject([
      { cause: 'schedule', airflowVersion: '3.3.2' },
    ]),
  );
  expect(await team.reaches('BackedUp', 'BackedUp')).not.toContain(requested.name);
  await team.edit({ database: { backup: null } });
});

test('Retain keeps the volume and keys through a foreground deletion, for a new cluster of the same name', async () => {
  const password = await team.secret('admin', 'password');
  await output(kubernetes.kubectl(['-n', team.namespace, 'delete', 'afc', 'team', '--cascade=foreground']));
  expect(await team.pods()).toEqual([]);

  await team.create(base);
  await team.reaches('MigrationReady', 'Migrated');
  expect(await team.sql(pools)).toBe('default_pool,heirloom');
  expect(await team.secret('fernet-key', 'fernet-key')).toBe(fernetKey);
  expect(await team.secret('admin', 'password')).toBe(password);
});

test('backups in a bucket that Plenum made stay when the cluster and its namespace go, and restore', async () => {
  const { client } = kubernetes;
  const { namespace } = team;
  await team.plenum('delete', 'team', '--yes');
  expect(await client.list(volumeClaims, { namespace })).toEqual([]);
  expect((await client.list(secrets, { namespace })).map(({ metadata }) => metadata.name)).toEqual([
    'team-backups-bucket',
    'team-logs-bucket',
  ]);
  await client.delete(namespaces, { name: namespace });

  const records = await client.list(secrets, { namespace: 'plenum-system' });
  const record = records.find(
    ({ metadata }) =>
      metadata.annotations?.['plenum.dev/made-for'] === `${namespace}/team` &&
      metadata.name.endsWith('-backups'),
  );
  const heir = await clusterInNewNamespace('heir');
  await putSecret(kubernetes, heir.namespace, 'old-bucket', {
    'access-key-id': secretValue(record, 'access-key-id')!,
    'secret-access-key': secretValue(record, 'secret-access-key')!,
  });
  const stacklandStorage = { bucketRef: secretValue(record, 'bucket'), accessKeyRef: 'old-bucket' };
  await heir.create({ ...base, database: { restoreFrom: { storage: { stacklandStorage } } } });
  await heir.reaches('DatabaseReady', 'DatabaseReady');
  expect(await heir.sql(pools)).toBe('default_pool,heirloom');
  expect(await heir.secret('fernet-key', 'fernet-key')).toBe(fernetKey);
});
