import { afterAll, beforeAll } from 'vitest';
import { startTaskQueue } from '../../src/tasks/queue.ts';
import { startControlPlane, type ControlPlane, type RunningControllers } from '../support/control-plane.ts';
import { kubeletFor, queueIn } from '../support/tasks.ts';
import { unplaced } from '../support/unplaced.ts';

// Importing this gives a test file the queue on a real API server, with no object store.
export let plane: ControlPlane;
export let operator: RunningControllers;

const startOperator = (options = {}) =>
  plane.runControllers(
    (runtime, settings) => startTaskQueue(runtime, { settings, placement: unplaced }),
    options,
  );

export async function restartOperator({ meanwhile = async () => {}, ...options } = {}) {
  await operator.stop();
  await meanwhile();
  operator = await startOperator(options);
}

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

export async function newQueue(labels = {}) {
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
