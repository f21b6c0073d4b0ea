import { expect, test } from 'vitest';
import { events, pods } from '../../src/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import { newQueue, plane, restartOperator } from './queue-fixture.ts';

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
