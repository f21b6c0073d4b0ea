import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { subjects } from '../../src/api/tasks/definitions.ts';
import { tasks } from '../../src/api/tasks/task.ts';
import { systemClock } from '../../src/kube/clock.ts';
import {
  events,
  limitRanges,
  namespaces,
  nodes,
  pathOf,
  pods,
  resourceQuotas,
} from '../../src/kube/resources.ts';
import { resolvedAddonOf } from '../../src/tasks/addon-contract.ts';
import { unreleasedPods } from '../../src/tasks/pod/removal.ts';
import { startTaskQueue } from '../../src/tasks/queue.ts';
import { startControlPlane, type ControlPlane, type RunningControllers } from '../support/control-plane.ts';
import { eventually } from '../support/eventually.ts';
import { ManualClock } from '../support/manual-clock.ts';
import { kubeletFor, queueIn, shell, toolbox } from '../support/tasks.ts';
import { unplaced } from '../support/unplaced.ts';

let plane: ControlPlane;
let operator: RunningControllers;

const startOperator = (clock = systemClock) =>
  plane.runControllers((runtime, settings) => startTaskQueue(runtime, { settings, placement: unplaced }), {
    clock,
  });

beforeAll(async () => {
  plane = await startControlPlane({
    values: ['objectStore.bundled.enabled=false', 'queue.preemptionDelay=1s'],
  });
  operator = await startOperator();
});

afterAll(async () => {
  await operator?.stop();
  await plane?.stop();
});

async function newQueue(labels = {}) {
  const namespace = await plane.createNamespace('queue', labels);
  const writes = () =>
    operator.writes.filter((write) => write.includes(namespace) && !write.endsWith('/events'));
  return {
    queue: queueIn(plane.client, namespace),
    kubelet: kubeletFor(plane.client, namespace),
    namespace,
    writes,
  };
}

const cpu = (amount: string) => shell('true', { resources: { requests: { cpu: amount } } });

describe.concurrent('the schema', () => {
  test('refuses a task that says nothing to run, or whose name is too long for a label', async () => {
    const { queue } = await newQueue();
    await expect(queue.task('a', { container: undefined })).rejects.toThrow(
      'at least one of kind, addon and container',
    );
    await expect(queue.task('a'.repeat(64))).rejects.toThrow('at most 63 characters');
    await expect(queue.extension('main', { container: shell('true') })).rejects.toThrow('names a container');
  });

  test('keeps what a task runs fixed, free-form parts too, and a cancel final', async () => {
    const { queue } = await newQueue();
    await queue.task('a', {
      hold: true,
      cancel: true,
      data: { a: { b: 1 } },
      container: shell('true', { workingDir: '/a' }),
    });
    for (const change of [
      { data: { a: { b: 2 } } },
      { data: null },
      { container: { workingDir: '/b' } },
      { subject: 's' },
    ]) {
      await expect(queue.edit('a', change)).rejects.toThrow("can't be changed");
    }
    await expect(queue.edit('a', { cancel: false })).rejects.toThrow("can't be taken back");
    await queue.edit('a', { priority: 3, retries: 1 });
  });
});

describe.concurrent('a task', () => {
  test('runs in one pod, in six writes, and says why it has no files', async () => {
    const { queue, kubelet, writes } = await newQueue();
    await queue.task('a');
    await queue.until('a', { state: 'Pending', attempts: 1, priority: 0 });
    await kubelet.run('a');
    await queue.until('a', { state: 'Running' });
    await kubelet.exit('a');
    const { status } = await queue.until('a', { state: 'Succeeded' });
    await eventually(async () => expect(await queue.pods()).toEqual([]));
    expect(status?.conditions).toMatchObject([
      { type: 'Ready', status: 'True' },
      { reason: 'NoObjectStore' },
    ]);
    expect(writes()).toHaveLength(6);
  });

  test('passes Pod Security restricted where it is enforced', async () => {
    const { queue } = await newQueue({ 'pod-security.kubernetes.io/enforce': 'restricted' });
    await queue.extension('proxy', { container: shell('true') });
    await queue.task('plain', { extensions: ['proxy'] });
    await queue.task('root', { container: shell('true', { securityContext: { runAsUser: 0 } }) });
    await queue.until('plain', { state: 'Pending' });
    await queue.until('root', {
      state: 'Failed',
      reason: 'PodRefused',
      message: expect.stringContaining('PodSecurity'),
    });
  });

  test('waits for what it refers to, in any order of creation', async () => {
    const { queue } = await newQueue();
    await queue.task('a', { kind: 'analyze', subject: 'repo' });
    await queue.until('a', { state: 'Postponed', reason: 'TaskKindNotFound' });
    await queue.kind('analyze', { priority: 7 });
    await queue.until('a', { reason: 'SubjectNotFound', priority: 7 });
    await queue.subject('repo');
    await queue.until('a', { reason: 'NoAddon' });
    await queue.addon('tool', { kinds: ['analyze'], selector: 'tag:A &&', container: shell('true') });
    await queue.until('a', { reason: 'InvalidSelector' });
    await queue.addon('tool', { kinds: ['analyze'], container: shell('true') });
    expect((await queue.until('a', { state: 'Pending' })).status?.addon).toBe('tool');
  });

  test('that is broken fails with a reason, and the others run', async () => {
    const { queue } = await newQueue();
    await queue.task('typo', { container: { image: toolbox, comand: ['true'] } });
    await queue.task('shapeless', { podTemplate: { spec: { containers: 'main' } } });
    await queue.task('bulky', { data: { text: 'x'.repeat(200_000) } });
    await queue.task('sound');
    await queue.until('typo', {
      state: 'Failed',
      reason: 'PodRefused',
      message: expect.stringContaining('comand'),
    });
    await queue.until('shapeless', { state: 'Failed', reason: 'InvalidPod' });
    await queue.until('bulky', { state: 'Failed', reason: 'InvalidData' });
    await queue.until('sound', { state: 'Pending' });
  });

  test('is held until submitted, and can be canceled before or while it runs', async () => {
    const { queue, kubelet } = await newQueue();
    await Promise.all(['a', 'b'].map((name) => queue.task(name, { hold: true })));
    await queue.until('a', { state: 'Created' });
    expect(await queue.pods()).toEqual([]);
    await queue.edit('b', { cancel: true });
    await queue.until('b', { state: 'Canceled' });
    await queue.edit('a', { hold: false });
    await kubelet.run('a');
    await queue.edit('a', { cancel: true });
    await eventually(async () => expect((await kubelet.podOf('a')).metadata.deletionTimestamp).toBeDefined());
    await kubelet.exit('a', 0);
    await queue.until('a', { state: 'Canceled', attempts: 1 });
  });

  test('is retried as often as it allows, and an eviction spends no retry', async () => {
    const { queue, kubelet } = await newQueue();
    await queue.task('a', { retries: 1 });
    await plane.client.delete(pods, (await kubelet.run('a')).metadata);
    await kubelet.exit('a', 143);
    await queue.until('a', { attempts: 2 });
    await kubelet.exit('a', 1);
    await queue.until('a', { attempts: 3, failures: 1 });
    await kubelet.exit('a', 137, 'OOMKilled');
    await queue.until('a', {
      state: 'Failed',
      reason: 'OOMKilled',
      attempts: 3,
      message: expect.stringContaining('"main"'),
    });
  });

  test('fails on eviction if its policy says so', async () => {
    const { queue, kubelet } = await newQueue();
    await queue.task('a', { retries: 3, policy: { onEviction: 'Fail' } });
    await kubelet.report('a', {
      phase: 'Failed',
      conditions: [{ type: 'DisruptionTarget', status: 'True', message: 'low on memory' }],
    });
    const { status } = await queue.until('a', { state: 'Failed', reason: 'Evicted', attempts: 1 });
    expect(status?.message).toContain('low on memory');
  });

  test('outlasts an image pull that fails briefly, but fails at once on an invalid image name', async () => {
    const { queue, kubelet } = await newQueue();
    const waitsFor = (name: string, reason: string) =>
      kubelet.report(name, { containerStatuses: [kubelet.main({ waiting: { reason } })] });
    await Promise.all(['slow', 'invalid'].map((name) => queue.task(name, { retries: 2 })));
    await waitsFor('slow', 'ErrImagePull');
    await queue.until('slow', { state: 'Pending', reason: 'ImageError' });
    await kubelet.exit('slow');
    await queue.until('slow', { state: 'Succeeded', attempts: 1 });
    await eventually(async () => expect(await queue.events('slow')).toContain('ImageError'));

    await waitsFor('invalid', 'InvalidImageName');
    await queue.until('invalid', { reason: 'Stopping' });
    await kubelet.report('invalid', { phase: 'Failed' });
    await queue.until('invalid', { state: 'Failed', reason: 'ImageError', attempts: 1 });
  });

  test('keeps a user’s edits and the addon’s reports that cross the operator’s writes', async () => {
    const { queue, kubelet, namespace } = await newQueue();
    await queue.task('a');
    await queue.until('a', { state: 'Pending' });
    const ref = { namespace, name: 'a' };
    const meddle = async () => {
      for (let step = 1; step <= 20; step++) {
        await Promise.all([
          queue.edit('a', { retries: step }),
          plane.client.patch(tasks, ref, { status: { report: { completed: step } } }, 'status'),
        ]);
      }
    };
    await Promise.all([meddle(), kubelet.run('a').then(() => kubelet.exit('a'))]);
    const { spec } = await queue.until('a', {
      state: 'Succeeded',
      report: { completed: 20 },
      observedGeneration: 21,
    });
    expect(spec.retries).toBe(20);
  });

  test('is deleted when its TTL has passed, with a Released event', async () => {
    const { queue, kubelet } = await newQueue();
    await queue.task('kept', { cancel: true, ttl: { canceled: 'never' } });
    await queue.task('forgotten', { hold: true, ttl: { created: '1s' } });
    await queue.task('done', { ttl: { succeeded: '1s' } });
    await kubelet.exit('done');
    await eventually(async () =>
      expect((await queue.tasks()).map(({ metadata }) => metadata.name)).toEqual(['kept']),
    );
    await eventually(async () => expect(await queue.events('done')).toContain('Released'));
  });

  test('stands in the way of an uninstall for as long as it has a pod', async () => {
    const { queue, kubelet, namespace } = await newQueue();
    const inTheWay = async () =>
      (await unreleasedPods(operator.runtime.client))
        .filter(({ metadata }) => metadata.namespace === namespace)
        .map(({ metadata }) => metadata.name);
    await queue.task('a');
    const { metadata } = await kubelet.run('a');
    expect(await inTheWay()).toEqual([metadata.name]);
    await kubelet.exit('a');
    await eventually(async () => expect(await inTheWay()).toEqual([]));
  });

  test('leaves no timings in the metrics once its namespace is gone', async () => {
    const { queue, namespace } = await newQueue();
    const timings = () => operator.runtime.metrics.getSingleMetricAsString('plenum_task_wait_seconds');
    await queue.task('a');
    await eventually(async () => expect(await timings()).toContain(namespace));
    await queue.until('a', { state: 'Pending' });
    // No namespace controller runs here, so the test finishes the deletion.
    const metadata = { name: namespace };
    await plane.client.delete(namespaces, metadata);
    const body = await plane.client.get(namespaces, metadata);
    const path = `${pathOf(namespaces, metadata)}/finalize`;
    await plane.client.request({ method: 'PUT', path, body: { ...body, spec: { finalizers: [] } } });
    await eventually(async () => expect(await timings()).not.toContain(namespace));
  });

  test('that is deleted takes its pod along, and a namesake starts afresh', async () => {
    const { queue, kubelet } = await newQueue();
    const { metadata } = await queue.task('a');
    const first = await kubelet.podOf('a');
    await plane.client.delete(tasks, metadata);
    await queue.task('a');
    const { status } = await queue.until('a', { state: 'Pending', attempts: 1 });
    expect(status?.pod).not.toBe(first.metadata.name);
    await eventually(async () => expect(await queue.pods()).toHaveLength(1));
  });
});

describe.concurrent('the rules', () => {
  test.each([
    ['Unique', { addon: 'tool', subject: 'repo' }],
    ['Isolated', { policy: { isolated: true } }],
  ])('%s runs three tasks one at a time, and all finish', async (reason, spec) => {
    const { queue, kubelet } = await newQueue();
    await queue.subject('repo');
    await queue.addon('tool', { container: shell('true') });
    for (const name of ['c', 'b', 'a']) await queue.task(name, spec);
    await queue.until('a', { state: 'Postponed', reason, message: expect.stringContaining('"b"') });
    for (const name of ['c', 'b', 'a']) {
      await queue.until(name, { state: 'Pending' });
      expect((await queue.pods()).filter(({ status }) => status?.phase === 'Pending')).toHaveLength(1);
      await kubelet.exit(name);
      await queue.until(name, { state: 'Succeeded' });
    }
  });

  test('an analysis lends its priority to the discovery, then gets the extensions of the new tags', async () => {
    const { queue, kubelet, namespace } = await newQueue();
    await queue.kind('discover');
    await queue.kind('analyze', { dependencies: ['discover'], priority: 9 });
    await queue.kind('audit', { dependencies: ['discover'] });
    await queue.subject('repo');
    await queue.addon('tool', { kinds: ['discover', 'analyze', 'audit'], container: shell('true') });
    for (const name of ['go', 'java', 'ruby']) {
      const container = shell('true', { env: [{ name: 'PORT', value: '${seq:8000}' }] });
      await queue.extension(name, {
        addons: ['tool'],
        selector: `tag:Language=${name}`,
        container,
        metadata: { address: 'localhost:$(PORT)' },
      });
    }
    await queue.task('discover', { kind: 'discover', subject: 'repo' });
    await queue.task('analyze', { kind: 'analyze', subject: 'repo' });
    await queue.task('audit', { kind: 'audit', subject: 'repo', extensions: ['ruby'] });
    await queue.until('analyze', {
      state: 'Postponed',
      reason: 'Dependency',
      message: expect.stringContaining('"discover"'),
    });
    await queue.until('discover', { priority: 9 });

    await plane.client.patch(
      subjects,
      { namespace, name: 'repo' },
      { status: { tags: ['Language=java', 'Language=go'] } },
      'status',
    );
    await kubelet.exit('discover');
    await queue.until('audit', { extensions: ['ruby'] });
    await queue.until('analyze', { extensions: ['go', 'java'] });
    expect(resolvedAddonOf(await kubelet.podOf('analyze')).extensions).toEqual([
      { name: 'go', metadata: { address: 'localhost:8000' } },
      { name: 'java', metadata: { address: 'localhost:8001' } },
    ]);
    await eventually(async () => {
      expect(await queue.events('discover')).toContain('Escalated');
      expect(await queue.events('analyze')).toEqual(
        expect.arrayContaining(['Postponed', 'AddonSelected', 'ExtensionSelected']),
      );
    });
  });
});

describe.concurrent('capacity', () => {
  test('a task too large for the quota says so, and LimitRange defaults count', async () => {
    const { queue, namespace } = await newQueue();
    const limits = [{ type: 'Container', defaultRequest: { cpu: '600m' } }];
    await plane.client.create(limitRanges, { metadata: { namespace, name: 'defaults' }, spec: { limits } });
    const hard = { 'requests.cpu': '1' };
    const { metadata } = await queue.quota(hard);
    await plane.client.patch(
      resourceQuotas,
      metadata,
      { status: { hard, used: { 'requests.cpu': '0' } } },
      'status',
    );
    await queue.task('huge', { container: cpu('2'), priority: 9 });
    await queue.task('a');
    await queue.task('b');
    await queue.until('huge', {
      state: 'QuotaBlocked',
      reason: 'ExceedsQuota',
      message: expect.stringContaining('requests.cpu'),
    });
    await queue.until('a', { state: 'Pending' });
    await queue.until('b', { state: 'QuotaBlocked', reason: 'QuotaFull' });
  });

  test('creates that the quota refuses, or that collide on it, are tried again without a flood', async () => {
    const { queue, kubelet, namespace } = await newQueue();
    // A RuntimeClass adds to a pod at admission, where the queue can't see it.
    const runtimeClass = { apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', plural: 'runtimeclasses' };
    const heavy = { metadata: { name: namespace }, handler: 'runc', overhead: { podFixed: { cpu: '500m' } } };
    await plane.client.create(runtimeClass, heavy);
    const hard = { 'requests.cpu': '1' };
    const { metadata } = await queue.quota(hard);
    const empty = () =>
      plane.client.patch(
        resourceQuotas,
        metadata,
        { status: { hard, used: { 'requests.cpu': '0' } } },
        'status',
      );
    await empty();
    const spec = { container: cpu('10m'), podTemplate: { spec: { runtimeClassName: namespace } } };
    await Promise.all(Array.from({ length: 30 }, (_, index) => queue.task(`t${index}`, spec)));
    const count = async (state: string) =>
      (await queue.tasks()).filter(({ status }) => status?.state === state).length;
    await eventually(async () =>
      expect([await count('Pending'), await count('QuotaBlocked')]).toEqual([
        1,
        expect.toSatisfy((n) => n >= 4),
      ]),
    );
    await eventually(async () => expect(await count('Ready')).toBeGreaterThanOrEqual(20));
    expect(await count('QuotaBlocked'), 'only the first few in line may try').toBeLessThan(10);

    const [first] = await queue.pods();
    const terminated = { exitCode: 0 };
    await kubelet.report(first?.metadata.labels?.['plenum.dev/task'] ?? '', {
      phase: 'Succeeded',
      containerStatuses: [kubelet.main({ terminated })],
    });
    await empty();
    await eventually(async () => expect([await count('Succeeded'), await count('Pending')]).toEqual([1, 1]));
    expect(await count('Failed')).toBe(0);
  });

  test('a refusal that may pass is tried again, and spends nothing', async () => {
    const { queue, kubelet } = await newQueue();
    await queue.task('a', { podTemplate: { spec: { priorityClassName: queue.namespace } } });
    await queue.until('a', { state: 'Postponed', reason: 'ReferenceNotFound' });
    await plane.kubectl(['create', 'priorityclass', queue.namespace]);
    await kubelet.exit('a');
    expect((await queue.until('a', { state: 'Succeeded' })).status?.attempts).toBe(1);
  });

  test('a preemptor evicts only the newest of the lowest, and gets the room though a higher task arrives', async () => {
    const { queue, kubelet } = await newQueue();
    await kubelet.limitPods(3);
    for (const [name, spec] of Object.entries({
      old: {},
      young: {},
      exempt: { policy: { preemptExempt: true } },
    })) {
      await queue.task(name, spec);
      await kubelet.run(name);
    }
    await queue.task('urgent', { priority: 5, policy: { preemptEnabled: true } });
    await queue.until('young', { reason: 'Stopping' });
    await queue.task('higher', { priority: 9 });
    await queue.edit('young', { priority: 20 });
    await queue.until('higher', { state: 'QuotaBlocked' });
    await kubelet.exit('young', 143);
    await queue.until('urgent', { state: 'Pending' });
    const { status } = await queue.until('young', { state: 'QuotaBlocked', attempts: 1 });
    expect(status?.failures).toBeUndefined();
    expect(status?.events?.map(({ kind }) => kind)).toContain('Preempted');
    await queue.until('old', { reason: 'Running' });
    await queue.until('exempt', { reason: 'Running' });
    await eventually(async () =>
      expect(await queue.events('young')).toEqual(expect.arrayContaining(['Preempted', 'QuotaBlocked'])),
    );
    expect(await operator.runtime.metrics.metrics()).toContain(
      `plenum_task_preemptions_total{namespace="${queue.namespace}"} 1\n`,
    );
  });

  test('a victim that is stuck terminating is removed by force', async () => {
    const { queue, kubelet } = await newQueue();
    await kubelet.limitPods(1);
    await queue.task('victim', { podTemplate: { spec: { terminationGracePeriodSeconds: 1 } } });
    await kubelet.run('victim');
    await queue.task('urgent', { priority: 5, policy: { preemptEnabled: true } });
    await eventually(async () => expect(await queue.pods()).toEqual([]));
    await kubelet.recount();
    await queue.until('urgent', { state: 'Pending' });
    await queue.until('victim', { state: 'QuotaBlocked' });
  });

  test('a pod that fits no node says so, and gives up its quota to a task that can run', async () => {
    const { queue, kubelet } = await newQueue();
    await kubelet.limitPods(1);
    await queue.task('huge', { container: cpu('999') });
    await kubelet.reject('huge');
    await queue.until('huge', {
      state: 'Pending',
      reason: 'Unschedulable',
      message: expect.stringContaining('Insufficient cpu'),
    });
    await queue.task('twin', { container: cpu('999') });
    await queue.task('small');
    await queue.until('huge', { state: 'Ready', reason: 'Unschedulable' });
    await eventually(async () => expect(await queue.pods()).toEqual([]));
    await kubelet.recount();
    await queue.until('small', { state: 'Pending' });
    await queue.until('twin', { state: 'Ready', reason: 'Unschedulable' });
  });

  test('on a full node, an urgent pod goes ahead of those that wait, and evicts no more than it needs', async () => {
    const { queue, kubelet } = await newQueue();
    const allocatable = { cpu: '1', pods: '110' };
    const { metadata } = await plane.client.create(nodes, {
      metadata: { name: 'small-node' },
      status: { allocatable },
    });
    await plane.client.patch(nodes, metadata, { spec: { taints: null } });
    for (const name of ['a', 'b']) {
      await queue.task(name, { container: cpu('500m') });
      await kubelet.report(name, { phase: 'Running' }, 'small-node');
    }
    await queue.task('next', { container: cpu('500m') });
    await kubelet.reject('next');
    await queue.task('urgent', { container: cpu('400m'), priority: 5, policy: { preemptEnabled: true } });
    await kubelet.reject('urgent');
    await queue.until('next', { state: 'Ready', attempts: 1 });
    await queue.until('b', { reason: 'Stopping' });
    await kubelet.exit('b', 143);
    await queue.until('b', { state: 'Ready', reason: 'Queued', attempts: 1 });
    expect((await queue.get('a')).status?.reason).toBe('Starting');
  });
});

test('with the quota full and 1,000 waiting, a finish costs a few writes and the most urgent goes next', async () => {
  const { queue, kubelet, writes } = await newQueue();
  await kubelet.limitPods(1);
  await queue.task('first');
  await kubelet.run('first');
  const names = Array.from({ length: 1000 }, (_, index) => `t${index}`);
  while (names.length > 0) {
    await Promise.all(
      names.splice(0, 20).map((name) => queue.task(name, { priority: name === 't700' ? 1 : 0 })),
    );
  }
  const blocked = async () => (await queue.tasks()).filter(({ status }) => status?.state === 'QuotaBlocked');
  await eventually(async () => expect((await blocked()).length).toBe(1000), {
    intervalMs: 1000,
    seconds: 100,
  });
  expect(writes().filter((write) => write.startsWith('POST'))).toHaveLength(1);

  const before = writes().length;
  await kubelet.exit('first');
  await queue.until('t700', { state: 'Pending', attempts: 1 });
  await eventually(async () => expect(await queue.pods()).toHaveLength(1));
  expect(writes().length - before).toBeLessThanOrEqual(5);

  const metrics = await operator.runtime.metrics.metrics();
  expect(metrics).toContain(`plenum_tasks{namespace="${queue.namespace}",state="QuotaBlocked"} 999`);
  expect(metrics).toContain(`plenum_task_wait_seconds_count{namespace="${queue.namespace}"} 2`);
});

test('a long line moves as fast as nodes are found, in order, with five pods at most awaiting one', async () => {
  const { queue, namespace } = await newQueue();
  await operator.stop();
  const names = Array.from({ length: 200 }, (_, index) => `t${index}`);
  for (const [index, name] of names.entries()) await queue.task(name, { priority: -index });
  operator = await startOperator();
  const started = () =>
    operator.writes.filter((write) => write === `POST /api/v1/namespaces/${namespace}/pods`).length;

  await queue.until('t199', { reason: 'Queued' });
  await queue.edit('t7', { cancel: true });
  await queue.until('t7', { state: 'Canceled' });
  const kubelet = kubeletFor(plane.client, namespace);
  for (const [placed, name] of names
    .slice(0, 30)
    .filter((each) => each !== 't7')
    .entries()) {
    await eventually(() => expect(started()).toBe(placed + 5), { intervalMs: 5 });
    await kubelet.run(name);
  }
  const withPods = async () =>
    (await queue.pods()).map(({ metadata }) => metadata.labels['plenum.dev/task']).toSorted();
  await eventually(async () =>
    expect(await withPods()).toEqual(
      names
        .slice(0, 35)
        .filter((each) => each !== 't7')
        .toSorted(),
    ),
  );
});

test('the next of a long line starts without waiting for another pass', async () => {
  const { queue, kubelet } = await newQueue();
  await operator.stop();
  for (let index = 0; index < 101; index++) await queue.task(`t${index}`, { priority: -index });
  // Such a line rests after each pass, and on this clock the rest never ends.
  operator = await startOperator(new ManualClock());
  try {
    await eventually(async () => expect(await queue.pods()).toHaveLength(5));
    await kubelet.run('t0');
    await queue.until('t5', { state: 'Pending' }, 10);
  } finally {
    await operator.stop();
    operator = await startOperator();
  }
});

test('a pod that finishes and is deleted while the operator is down gives its result, and never runs again', async () => {
  const { queue, kubelet, writes } = await newQueue();
  await queue.task('a');
  await queue.task('steady');
  await queue.until('a', { state: 'Pending' });
  await queue.until('steady', { state: 'Pending' });
  await operator.stop();
  await plane.client.delete(pods, (await kubelet.exit('a')).metadata);

  operator = await startOperator();
  await queue.until('a', { state: 'Succeeded', attempts: 1 });
  await eventually(async () => expect(await queue.pods()).toHaveLength(1));
  expect(writes().filter((write) => /^POST|steady/.test(write))).toEqual([]);
});

test.each([
  ['heard as they come', false],
  ['asked for, if the operator has restarted meanwhile', true],
])('a task keeps its pod’s Events: %s', async (_, restarts) => {
  const { queue, kubelet, namespace } = await newQueue();
  await queue.task('a');
  const { metadata } = await kubelet.run('a');
  const tell = (reason: string, uid = metadata.uid) =>
    plane.client.create(events, {
      metadata: { namespace, name: reason.toLowerCase() },
      involvedObject: { kind: 'Pod', namespace, name: metadata.name, uid },
      reason,
    });
  const pulled = await tell('Pulled');
  await plane.client.patch(events, pulled.metadata, { count: 3 });
  await tell('OfANamesake', 'another-uid');
  if (restarts) {
    await operator.stop();
    operator = await startOperator();
  } else {
    // Only the watch can know of it now.
    await plane.client.delete(events, pulled.metadata);
  }
  await queue.until('a', { state: 'Running' });
  await kubelet.exit('a');
  const { status } = await queue.until('a', { state: 'Succeeded' });
  expect(status.events.map(({ kind, count }) => `${kind} ${count}`).toSorted()).toEqual([
    'Pulled 3',
    'Running 1',
    'Succeeded 1',
  ]);
});
