import { describe, expect, test } from 'vitest';
import { tasks } from '../../src/api/tasks/task.ts';
import { namespaces, pathOf, pods } from '../../src/kube/resources.ts';
import { unreleasedPods } from '../../src/programs/uninstall-guard/unreleased-pods.ts';
import { eventually } from '../support/eventually.ts';
import { shell, toolbox } from '../support/tasks.ts';
import { newQueue, operator, plane } from './queue-fixture.ts';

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
      failedContainer: { name: 'main', exitCode: 137 },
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
    // For up to 30 s after the install, admission doesn't know the kind that deletionProtection reads.
    await eventually(() => plane.client.delete(namespaces, metadata));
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
