// The pods that test/shared/logging.test.ts leaves out, and a shipper that misbehaves.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { cronJobs, jobs } from '../../src/kube/resources.ts';
import { soon } from '../support/airflow.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { logCollector, loggingDags, spoken, vault, type LogCollector } from '../support/log-collector.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';

const newId = () => `shipped-${Date.now()}`;
let kubernetes: LocalKubernetes;
let collector: LogCollector;
let cluster: SharedAirflow;

const specWith = (executor: object) => ({
  logging: { sidecar: collector.sidecar },
  env: [vault],
  executor,
});

beforeAll(async () => {
  kubernetes = await localCluster();
  collector = await logCollector(kubernetes);
  const workerGroups = { default: { concurrency: 2, logging: { level: 'DEBUG' } } };
  cluster = await sharedAirflow(kubernetes, {
    dags: loggingDags,
    spec: specWith({ celery: { workerGroups } }),
  });
});

afterAll(() => collector.close());

test("two tasks on one Celery worker are told apart, at the group's level", async () => {
  const ids = [`${newId()}-a`, `${newId()}-b`];
  for (const id of ids) await cluster.trigger('shipped_one', id);
  for (const id of ids) {
    await collector.receives({ component: 'worker', run_id: id, event: 'last line' });
    expect(await collector.printedBy(id, 'speak')).toEqual(spoken);
  }
  await collector.receives({ component: 'worker', level: 'debug' });
  expect(JSON.stringify(await collector.lines())).not.toContain('hunter2');
});

test("a trigger's lines name its task", async () => {
  const id = newId();
  const run = await cluster.trigger('shipped_trigger', id);
  expect(await run.end()).toBe('success');
  await collector.receives({ component: 'triggerer', run_id: id, task_id: 'sleep', try_number: 1 });
});

test("a Job's lines arrive, and it completes", async () => {
  const { client } = kubernetes;
  const { namespace } = cluster;
  const cronJob = await client.get(cronJobs, { namespace, name: 'shared-cleanup' });
  const ref = { namespace, name: newId() };
  await client.create(jobs, { metadata: ref, spec: cronJob!.spec!.jobTemplate.spec });
  await soon(async () => expect((await client.get(jobs, ref))?.status?.succeeded).toBe(1));
  await client.delete(jobs, ref);
  await collector.receives({ component: 'cleanup', event: expect.stringContaining('Checking table xcom') });
});

test('a shipper that ignores SIGTERM is killed, and the task succeeds', async () => {
  const deaf = { name: 'log-shipper', command: ['sh', '-c', 'trap "" TERM; sleep 3600'] };
  const podTemplate = { spec: { terminationGracePeriodSeconds: 5, initContainers: [deaf] } };
  await cluster.respecify(specWith({ kubernetes: { warmPods: 0, podTemplate } }));
  await cluster.reaches('Ready', 'Ready');

  const run = await cluster.trigger('shipped_one', newId());
  expect(await run.end()).toBe('success');
  await soon(async () => expect(await cluster.pods('task')).toEqual([]));
});
