// Sleep with a replicated database, in a namespace that denies both directions.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { configMaps, namespaces, networkPolicies } from '../../src/kube/resources.ts';
import { airflow, restricted, soon, type Airflow } from '../support/airflow.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { asleep, awake, runsOf, sleepDags, sleepy } from '../support/sleep.ts';

let kubernetes: LocalKubernetes;
let team: Airflow;

beforeAll(async () => {
  kubernetes = await localCluster();
  const { client } = kubernetes;
  const namespace = await kubernetes.createNamespace('sleep', restricted);
  await client.create(networkPolicies, {
    metadata: { namespace, name: 'default-deny' },
    spec: { podSelector: {}, policyTypes: ['Ingress', 'Egress'] },
  });
  await client.create(configMaps, { metadata: { namespace, name: 'dags' }, data: sleepDags() });
  team = airflow(kubernetes, namespace, 'team');
  await team.create({
    dags: { source: 'configMap', configMap: { name: 'dags' } },
    highAvailability: true,
  });
});

afterAll(() => kubernetes.client.delete(namespaces, { name: team.namespace }));

test('all instances stop, and a call at the public address brings them back', async () => {
  await team.reaches('AvailabilityReady', 'HighlyAvailable');
  // Only now, because the third instance can take longer to join than the cluster takes to become idle.
  await team.edit(sleepy);
  await asleep(team);
  const { status, body } = await team.https('GET', '/api/v2/dags');
  expect(status, body).toBe(401);
  await team.trigger('manual', 'after-sleep');
  await awake(team);
  await soon(async () => expect(await runsOf(team, 'manual')).toMatchObject([{ state: 'success' }]));
});

test('deleted in its sleep, it gets its last backup', async () => {
  await asleep(team);
  await team.plenum('delete', 'team', '--yes');
  const { items } = JSON.parse(await team.plenum('backups', 'team', '-o', 'json'));
  expect(items[0]).toMatchObject({ cause: 'deletion' });
});
