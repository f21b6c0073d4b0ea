import { createHmac } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { secretValue } from '../../src/kube/objects.ts';
import { packagePath } from '../../src/package-root.ts';
import { airflow, restricted } from '../support/airflow.ts';
import { output } from '../support/kubernetes.ts';
import { localCluster } from '../support/local-cluster.ts';
import { plansIn } from '../support/plans.ts';

test('the example sets up an AirflowCluster, whose DAG signs with the key that the pipe made', async () => {
  const kubernetes = await localCluster();
  const namespace = await kubernetes.createNamespace('plans', restricted);
  onTestFinished(() => output(kubernetes.kubectl(['delete', 'namespace', namespace])), 5 * 60_000);
  await output(
    kubernetes.kubectl(['-n', namespace, 'apply', '-f', packagePath('examples/plans/airflow.yaml')]),
  );

  const plans = plansIn(kubernetes.client, namespace);
  const { status } = await plans.until('airflow', { state: expect.stringMatching(/Succeeded|Failed/) }, 600);
  expect(status.state, status.message).toBe('Succeeded');
  const cluster = airflow(kubernetes, namespace, 'reports');
  expect((await cluster.get()).status.phase).toBe('Ready');

  const run = await cluster.trigger('sign', 'first');
  expect(await run.end()).toBe('success');
  const key = secretValue(await plans.secret(status.pipes.signing), 'signing-key');
  expect(key).toMatch(/^[0-9a-f]{64}$/);
  expect(await run.xcom('signature')).toBe(createHmac('sha256', key).update('sales of first').digest('hex'));
});
