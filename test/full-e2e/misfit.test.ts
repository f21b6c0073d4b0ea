import { expect, onTestFinished, test } from 'vitest';
import { configMaps, namespaces } from '../../src/kube/resources.ts';
import { airflow, restricted } from '../support/airflow.ts';
import { localCluster } from '../support/local-cluster.ts';

test('a new cluster on an image that a patch does not fit says so, and starts no component', async () => {
  const kubernetes = await localCluster();
  const namespace = await kubernetes.createNamespace('misfit', restricted);
  onTestFinished(() => kubernetes.client.delete(namespaces, { name: namespace }));
  await kubernetes.client.create(configMaps, {
    metadata: { namespace, name: 'files' },
    data: { 'empty.py': '' },
  });

  // Airflow with one module emptied, as if its contents had moved.
  const mountPath =
    '/home/airflow/.local/lib/python3.12/site-packages/airflow/sdk/execution_time/callback_supervisor.py';
  const spec = {
    containers: [{ name: 'base', volumeMounts: [{ name: 'files', mountPath, subPath: 'empty.py' }] }],
    volumes: [{ name: 'files', configMap: { name: 'files' } }],
  };
  const team = airflow(kubernetes, namespace, 'team');
  await team.create({ dags: { source: 'configMap', configMap: { name: 'files' } }, podTemplate: { spec } });

  expect(await team.reaches('MigrationReady', 'JobFailed')).toMatch(
    /ImageDoesNotFit: plenum_airflow\.bundle\.callback_folder needs .*execute_callback/,
  );
  expect(await team.pods('scheduler')).toEqual([]);
});
