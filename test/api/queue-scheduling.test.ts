import { describe, expect, onTestFinished, test } from 'vitest';
import { subjects } from '../../src/api/tasks/definitions.ts';
import { limitRanges, nodes, resourceQuotas } from '../../src/kube/resources.ts';
import { resolvedAddonOf } from '../../src/tasks/addon-contract.ts';
import { eventually } from '../support/eventually.ts';
import { ManualClock } from '../support/manual-clock.ts';
import { kubeletFor, shell } from '../support/tasks.ts';
import { newQueue, operator, plane, restartOperator } from './queue-fixture.ts';

const cpu = (amount: string) => shell('true', { resources: { requests: { cpu: amount } } });

/** Creates tasks in falling priority, which the operator then meets all at once. */
async function lineUp(queue, length, options = {}) {
  const names = Array.from({ length }, (_, index) => `t${index}`);
  const meanwhile = async () => {
    for (const [index, name] of names.entries()) await queue.task(name, { priority: -index });
  };
  await restartOperator({ meanwhile, ...options });
  return names;
}

describe.concurrent('the rules', () => {
  test.each([
    ['Unique', { addon: 'tool', subject: 'repo' }],
    ['Isolated', { policy: { isolated: true } }],
  ])('%s runs three tasks one at a time, and all finish', async (reason, spec) => {
    const { queue, kubelet } = await newQueue();
    await queue.subject('repo');
    await queue.addon('tool', { container: shell('true') });
    for (const name of ['c', 'b', 'a']) await queue.task(name, spec);
    await queue.until('a', {
      state: 'Postponed',
      reason,
      waitsFor: 'b',
      message: expect.stringContaining('"b"'),
    });
    for (const name of ['c', 'b', 'a']) {
      expect((await queue.until(name, { state: 'Pending' })).status).not.toHaveProperty('waitsFor');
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
  const names = await lineUp(queue, 200);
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
  onTestFinished(() => restartOperator());
  // Such a line rests after each pass, and on this clock the rest never ends.
  await lineUp(queue, 101, { clock: new ManualClock() });
  await eventually(async () => expect(await queue.pods()).toHaveLength(5));
  await kubelet.run('t0');
  await queue.until('t5', { state: 'Pending' }, 10);
});
