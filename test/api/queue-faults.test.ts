import { describe, expect, onTestFinished, test } from 'vitest';
import { subjects } from '../../src/api/tasks/definitions.ts';
import { tasks } from '../../src/api/tasks/task.ts';
import { events, pods } from '../../src/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import { faultyProxy } from '../support/faulty-proxy.ts';
import { toolbox } from '../support/tasks.ts';
import { newQueue, operator, plane, restartOperator } from './queue-fixture.ts';

test('a pod that finishes and is deleted while the operator is down gives its result, and never runs again', async () => {
  const { queue, kubelet, writes } = await newQueue();
  await queue.task('a');
  await queue.task('steady');
  await queue.until('a', { state: 'Pending' });
  await queue.until('steady', { state: 'Pending' });
  await restartOperator({
    meanwhile: async () => plane.client.delete(pods, (await kubelet.exit('a')).metadata),
  });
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
    await restartOperator();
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

describe('a status whose answer was lost, while the watch of tasks lags,', () => {
  /** Loses the answer to the next write of a status in that namespace. `meanwhile` runs once it has landed. */
  async function loseNextAnswer(namespace, meanwhile) {
    const proxy = await faultyProxy(plane.operatorConnection);
    await restartOperator({ through: proxy.connection, level: 'silent' });
    onTestFinished(() => restartOperator());
    const isStatus = ({ path }) => path.includes(namespace) && path.endsWith('/status');
    let answers = 0;
    proxy.intercept = (request) => {
      if (isStatus(request)) proxy.silenceWatches('/tasks');
    };
    proxy.beforeAnswer = async (request, response) => {
      if (!isStatus(request) || ++answers > 1) return;
      await meanwhile();
      response.destroy();
    };
    return { triedAgain: () => eventually(() => expect(answers).toBeGreaterThan(1)) };
  }

  test('keeps its attachment key, and what the addon has reported since', async () => {
    const { queue, kubelet, namespace } = await newQueue();
    let written;
    const { triedAgain } = await loseNextAnswer(namespace, async () => {
      const status = { report: { completed: 1 } };
      written = await plane.client.patch(tasks, { namespace, name: 'a' }, { status }, 'status');
    });
    await queue.task('a');
    await triedAgain();
    await kubelet.exit('a');
    const { status } = await queue.until('a', { state: 'Succeeded' });
    expect(status).toMatchObject({ report: { completed: 1 }, attachmentKey: written.status.attachmentKey });
  });

  test('is not taken back once it says that the task has ended', async () => {
    const { queue, namespace } = await newQueue();
    await queue.subject('repo');
    await queue.task('a', {
      kind: 'analyze',
      subject: 'repo',
      container: { image: toolbox, comand: ['true'] },
    });
    await queue.until('a', { reason: 'TaskKindNotFound' });
    const { triedAgain } = await loseNextAnswer(namespace, async () => {
      await queue.until('a', { state: 'Failed' });
      await plane.client.delete(subjects, { namespace, name: 'repo' });
      await eventually(() => expect(operator.runtime.informer(subjects).indexed(namespace)).toEqual([]));
    });
    await queue.kind('analyze');
    await triedAgain();
    expect((await queue.get('a')).status).toMatchObject({ state: 'Failed', reason: 'PodRefused' });
  });
});
