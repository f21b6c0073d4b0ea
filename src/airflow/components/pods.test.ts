import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { airflowClusters } from '../../api/airflow/cluster.ts';
import { isOwnedVariable } from '../../api/airflow/owned-config.ts';
import { packagePath } from '../../package-root.ts';
import { componentPod } from './pods.ts';
import { executorOf } from '../executors/executor.ts';
import { taskPod } from '../executors/kubernetes/task-pod.ts';

function inputs(spec = {}) {
  const dags = { git: { repo: 'https://git.example/dags.git' } };
  const cluster = {
    metadata: { name: 'demo', namespace: 'team' },
    spec: airflowClusters.spec.parse({ dags, ...spec }),
  };
  return {
    cluster,
    image: { reference: 'airflow', base: 'airflow' },
    pythonPackage: { digest: 'digest', items: [] },
    settings: { resources: { scheduler: { limits: { memory: '2Gi' } } } },
  };
}
const scheduler = (spec) => componentPod(inputs(spec), 'scheduler', { scheduler: {}, logins: {} });
const valuesOf = ({ spec }, name) =>
  spec.containers[0].env.filter((it) => it.name === name).map(({ value }) => value);

test("a component's variable wins over the cluster's, that over config, and that over Plenum's tuning", () => {
  const name = 'AIRFLOW__WORKERS__EXECUTION_API_RETRIES';
  const config = { workers: { execution_api_retries: 1 } };
  const env = [{ name, value: '2' }];
  const components = { scheduler: { env: [{ name, value: '3' }] } };
  const layers = [{}, { config }, { config, env }, { config, env, components }];
  expect(layers.map((spec) => valuesOf(scheduler(spec), name))).toEqual([['12'], ['1'], ['2'], ['3']]);
});

test('a config value is not expanded by Kubernetes', () => {
  const pod = scheduler({ config: { email: { subject: '$(AIRFLOW__CORE__FERNET_KEY)' } } });
  expect(valuesOf(pod, 'AIRFLOW__EMAIL__SUBJECT')).toEqual(['$$(AIRFLOW__CORE__FERNET_KEY)']);
});

test("the user's PYTHONPATH follows Plenum's", () => {
  const pod = scheduler({ env: [{ name: 'PYTHONPATH', value: '/opt/lib' }] });
  expect(valuesOf(pod, 'PYTHONPATH')).toEqual(['/opt/plenum/python:/opt/lib']);
});

test("a podTemplate adds a sidecar and labels, but can't move a pod to another cluster", () => {
  const { metadata, spec } = scheduler({
    podTemplate: {
      metadata: { labels: { team: 'data', 'plenum.dev/cluster': 'other' } },
      spec: { containers: [{ name: 'sidecar', image: 'proxy' }] },
    },
  });
  expect(metadata.labels).toMatchObject({ team: 'data', 'plenum.dev/cluster': 'demo' });
  expect(spec.containers.map(({ name }) => name)).toEqual(['base', 'sidecar']);
});

test("a component's resources go over the platform's", () => {
  const resources = { requests: { memory: '1Gi' } };
  expect(scheduler().spec.containers[0].resources).toEqual({ limits: { memory: '2Gi' } });
  expect(scheduler({ components: { scheduler: { resources } } }).spec.containers[0].resources).toEqual({
    ...resources,
    limits: { memory: '2Gi' },
  });
});

test('a task gets no secret but the token to read its code', () => {
  const { env } = taskPod(inputs()).spec.containers[0];
  expect(env.flatMap(({ valueFrom }) => valueFrom?.secretKeyRef ?? [])).toEqual([
    { name: 'demo-keys', key: 'dag-read-token' },
    { name: 'demo-keys', key: 'handover-public-key' },
  ]);
});

test("each of Airflow's settings that Plenum tunes is in the registry", () => {
  const pods = [inputs(), inputs({ executor: { celery: {} } })].flatMap((given) => {
    const parts = { scheduler: executorOf(given.cluster).schedulerPart, logins: {} };
    return [taskPod(given), componentPod(given, 'scheduler', parts), componentPod(given, 'triggerer', parts)];
  });
  const tuned = pods
    .flatMap(({ spec }) => spec.containers[0].env.map(({ name }) => name))
    .filter((name) => name.startsWith('AIRFLOW__') && !isOwnedVariable(name))
    .map((name) => name.toLowerCase().split('__').slice(1).join('.'));
  const registry = readFileSync(packagePath('python/plenum_airflow/registry/settings.py'), 'utf8');
  expect(tuned).toContain('celery.sync_parallelism');
  expect(tuned.filter((key) => !registry.includes(`"${key}"`))).toEqual([]);
});

test('a podTemplate may not set a variable that has no effect', () => {
  const containers = [{ name: 'base', env: [{ name: 'AIRFLOW__CELERY__WORKER_CONCURRENCY', value: '2' }] }];
  expect(() => scheduler({ podTemplate: { spec: { containers } } })).toThrow('set concurrency in');
});
