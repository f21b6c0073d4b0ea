import { randomUUID } from 'node:crypto';
import { afterEach, beforeAll, expect, test } from 'vitest';
import { hasFinished } from '../../src/kube/pod-state.ts';
import { parseQuantity } from '../../src/kube/quantity.ts';
import { pods, resource, resourceQuotas } from '../../src/kube/resources.ts';
import { soon } from '../support/airflow.ts';
import { localCluster, temporary, type LocalKubernetes } from '../support/local-cluster.ts';
import { reuseDags } from '../support/reuse.ts';
import { sharedAirflow, sharedNamespace, type SharedAirflow } from '../support/shared-airflow.ts';
import { fullPool, podOfRun, warmDags } from '../support/warm-pods.ts';

const quota = { namespace: sharedNamespace, name: 'warm-pods' };
const webhook = { name: 'warm-pods' };
const webhooks = resource<any>(
  'admissionregistration.k8s.io/v1',
  'ValidatingWebhookConfiguration',
  'validatingwebhookconfigurations',
);

let kubernetes: LocalKubernetes;
let cluster: SharedAirflow;

beforeAll(async () => {
  kubernetes = await localCluster();
  cluster = await sharedAirflow(kubernetes, { dags: { ...warmDags, ...reuseDags } });
  await cluster.parses('first');
});

afterEach(async () => {
  await kubernetes.client.delete(resourceQuotas, quota);
  await kubernetes.client.delete(webhooks, webhook);
});

/** Sets a quota that leaves that much memory beside the pods that stay. */
async function leaveMemory(mebibytes: number) {
  const { client } = kubernetes;
  const limit = async (amount: string) => {
    const hard = { 'requests.memory': amount, pods: '100' };
    await client.apply(resourceQuotas, { metadata: quota, spec: { hard } });
    return soon(async () => {
      // The gate's pod ends under a quota, and those of an old spec anyway. Each would leave room behind.
      const all = await client.list(pods, { namespace: sharedNamespace });
      expect(await cluster.pods('gate')).toEqual([]);
      expect(all.filter(({ metadata }) => metadata.deletionTimestamp)).toEqual([]);
      const { spec, status } = (await client.get(resourceQuotas, quota))!;
      expect(status?.hard).toEqual(spec?.hard);
      expect(Number(status?.used?.pods)).toBe(all.filter((pod) => !hasFinished(pod)).length);
      return parseQuantity(status!.used!['requests.memory']!);
    });
  };
  await limit(String((await limit('1Ti')) + mebibytes * 2 ** 20));
}

/** Waits for an entry in the run's event log, which the UI shows, and returns its text. */
const logged = (id: string, event: string) =>
  soon(async () => {
    const query = new URLSearchParams({ run_id: id, event });
    return (await cluster.api('GET', `/eventLogs?${query}`)).event_logs[0].extra as string;
  });

test('the pool grows for a running task’s children, which start in its pods, and then shrinks', async () => {
  const run = await cluster.trigger('fan_out', randomUUID());
  const pool = await fullPool(cluster, 5);
  await run.open();
  expect(await run.end()).toBe('success');
  const used = await Promise.all(
    [0, 1, 2, 3, 4].map(async (child) => (await run.xcom(`child_${child}`)).pod),
  );
  expect(new Set(used)).toEqual(new Set(pool));
  await fullPool(cluster, 2);
});

test('a pod that is claimed but never handed a task ends by itself', async () => {
  const [name] = await fullPool(cluster);
  const ref = { namespace: cluster.namespace, name: name! };
  await kubernetes.client.patch(pods, ref, {
    metadata: { labels: { 'app.kubernetes.io/component': 'task' } },
  });
  await soon(async () => {
    const { status } = (await kubernetes.client.get(pods, ref))!;
    expect(status?.containerStatuses?.[0]?.state?.terminated?.message).toContain('no task has reached it');
  });
  await kubernetes.client.delete(pods, ref);
});

test('marking a task failed ends its warm pod', async () => {
  await fullPool(cluster);
  const run = await cluster.trigger('gated', randomUUID());
  await soon(async () => expect(await run.task('wait')).toMatchObject({ state: 'running' }));
  await cluster.api('PATCH', `${run.path}/taskInstances/wait`, { new_state: 'failed' });
  await soon(async () => expect(await cluster.pods('task')).toEqual([]));
});

test('a deferred task resumes in another pod, on the same try', async () => {
  const run = await cluster.trigger('deferred', randomUUID());
  expect(await run.end()).toBe('success');
  expect(await run.task('sleep')).toMatchObject({ try_number: 1 });
});

test('an invalid image fails its task at once, says why, and leaves no pod', async () => {
  const id = randomUUID();
  expect(await (await cluster.trigger('misnamed', id)).end()).toBe('failed');
  expect(await logged(id, 'state mismatch')).toContain('InvalidImageName');
  await soon(async () => expect(await cluster.pods('task')).toEqual([]));
});

test('a create that meets a server error is repeated, and makes one pod', async () => {
  const hook = {
    name: 'absent.plenum.dev',
    clientConfig: { service: { namespace: sharedNamespace, name: 'absent' } },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['pods'], operations: ['CREATE'] }],
    objectSelector: { matchLabels: { 'plenum.dev/cluster': cluster.name, dag_id: 'flavoured' } },
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
  };
  await kubernetes.client.create(webhooks, { metadata: { ...webhook, labels: temporary }, webhooks: [hook] });
  const id = randomUUID();
  const run = await cluster.trigger('flavoured', id);
  expect(await logged(id, 'waiting for a pod')).toContain('failed calling webhook');
  await kubernetes.client.delete(webhooks, webhook);
  expect(await run.end()).toBe('success');
  expect(await run.task('report')).toMatchObject({ try_number: 1 });
  await soon(async () => expect(await cluster.pods('task')).toEqual([]));
});

test('warm pods give way to a task that needs their quota', async () => {
  await fullPool(cluster);
  // Enough for its 1 GiB only with the 128 MiB of a warm pod.
  await leaveMemory(900);
  const run = await cluster.trigger('large', randomUUID());
  expect(await run.end()).toBe('success');
  expect(await cluster.pods('warm')).toEqual([]);
});

test('a new scheduler adopts a claimed pod, and a task that had none yet, at no cost of a try', async () => {
  await cluster.respecify({ executor: { kubernetes: { warmPods: 1 } } });
  const [warm] = await fullPool(cluster, 1);
  const [runningId, waitingId] = [randomUUID(), randomUUID()];
  const running = await cluster.trigger('gated', runningId);
  const owner = async () => (await podOfRun(cluster, runningId)).metadata.labels?.['airflow-worker'];
  const first = await owner();
  await cluster.respecify({ executor: { kubernetes: { warmPods: 0 } } });
  await fullPool(cluster, 0);
  // Room for a second scheduler, but not for this task.
  await leaveMemory(512);
  const waiting = await cluster.trigger('large', waitingId);
  await logged(waitingId, 'waiting for a pod');

  const [scheduler] = await cluster.pods('scheduler');
  await kubernetes.client.delete(pods, scheduler!.metadata);
  await soon(async () => expect(await owner()).not.toBe(first));
  await kubernetes.client.delete(resourceQuotas, quota);
  await running.open();
  expect([await running.end(), await waiting.end()]).toEqual(['success', 'success']);
  expect(await running.task('wait')).toMatchObject({ try_number: 1, hostname: warm });
  expect(await waiting.task('report')).toMatchObject({ try_number: 1 });
  await soon(async () => expect(await cluster.pods('task')).toEqual([]));
});

test('a task that waits for quota outlives its token and the timeout, and starts when there is room', async () => {
  // Scaled down from ten minutes, but still long enough for a pod to start on a busy machine.
  const config = {
    // Airflow adds 10 s of leeway.
    execution_api: { jwt_expiration_time: 110 },
    scheduler: {
      task_queued_timeout: 120,
      task_queued_timeout_check_interval: 1,
      num_stuck_in_queued_retries: 0,
    },
  };
  const waitMs = 123_000;
  await cluster.respecify({ config, executor: { kubernetes: { warmPods: 0 } } });
  await cluster.reaches('Ready', 'Ready');
  await fullPool(cluster, 0);
  await soon(async () => expect(await cluster.pods('task')).toEqual([]));
  await leaveMemory(0);
  const id = randomUUID();
  const run = await cluster.trigger('one', id);
  expect(await logged(id, 'waiting for a pod')).toContain('exceeded quota');
  const due = Date.now() + waitMs;
  await soon(() => expect(Date.now()).toBeGreaterThan(due));
  expect(await run.task('report')).toMatchObject({ state: 'queued' });

  await kubernetes.client.delete(resourceQuotas, quota);
  expect(await run.end()).toBe('success');
  expect(await run.task('report')).toMatchObject({ try_number: 1 });
  const { event_logs: replaced } = await cluster.api('GET', `/eventLogs?run_id=${id}&event=pod+replaced`);
  expect(replaced).toEqual([]);
});
