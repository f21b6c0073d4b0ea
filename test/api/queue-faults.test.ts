import { describe, expect, onTestFinished, test } from 'vitest';
import { subjects } from '../../src/api/tasks/definitions.ts';
import { tasks } from '../../src/api/tasks/task.ts';
import { events, pods } from '../../src/kube/resources.ts';
import { PodEvents } from '../../src/tasks/files/pod-events.ts';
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

test('a postponed task whose status is from 0.1.0 is given waitsFor, and nothing else changes', async () => {
  const { queue } = await newQueue();
  for (const name of ['a', 'b']) await queue.task(name, { policy: { isolated: true } });
  const { metadata, status } = await queue.until('b', { state: 'Postponed', waitsFor: 'a' });
  await restartOperator({
    meanwhile: async () => {
      const stored = await plane.client.patch(tasks, metadata, { status: { waitsFor: null } }, 'status');
      expect(stored.status).not.toHaveProperty('waitsFor');
    },
  });
  expect((await queue.until('b', { waitsFor: 'a' })).status).toEqual(status);
});

describe('a pod’s Events', () => {
  async function tellOf({ metadata: { namespace, name, uid } }) {
    const tell = (reason: string, about: string) =>
      plane.client.create(events, {
        metadata: { namespace, name: reason.toLowerCase() },
        involvedObject: { kind: 'Pod', namespace, name, uid: about },
        reason,
      });
    await tell('OfANamesake', 'another-uid');
    await plane.client.patch(events, (await tell('Pulled', uid)).metadata, { count: 3 });
  }

  test('are collected from the watch, with no list request', async () => {
    const { queue, kubelet, namespace } = await newQueue();
    const proxy = await faultyProxy(plane.operatorConnection);
    let cache, podEvents;
    const listener = await plane.runControllers(
      (runtime) => (podEvents = new PodEvents(runtime, (cache = runtime.informer(pods, { namespace })))),
      { through: proxy.connection },
    );
    onTestFinished(() => listener.stop());
    const selectors = () => proxy.requests.flatMap(({ query }) => query.get('fieldSelector') ?? []);
    await eventually(() => expect(selectors()).not.toEqual([]));

    await queue.task('a');
    const pod = await kubelet.run('a');
    await tellOf(pod);
    await eventually(() => expect(cache.get(pod.metadata)).toBeDefined());
    await eventually(async () =>
      expect(await podEvents.of(pod)).toMatchObject([{ reason: 'Pulled', count: 3 }]),
    );
    expect(selectors()).toEqual(['involvedObject.kind=Pod']);
  });

  test('are listed if the operator has restarted meanwhile, and stay with the task', async () => {
    const { queue, kubelet } = await newQueue();
    await queue.task('a');
    await tellOf(await kubelet.run('a'));
    await restartOperator();
    await queue.until('a', { state: 'Running' });
    await kubelet.exit('a');
    const { status } = await queue.until('a', { state: 'Succeeded' });
    expect(status.events.map(({ kind, count }) => `${kind} ${count}`).toSorted()).toEqual([
      'Pulled 3',
      'Running 1',
      'Succeeded 1',
    ]);
  });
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
