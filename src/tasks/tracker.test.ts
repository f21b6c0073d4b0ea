import fc from 'fast-check';
import { expect, test } from 'vitest';
import { unplaced } from '../../test/support/unplaced.ts';
import { labels } from '../api/labels.ts';
import { platformSettings } from '../api/platform.ts';
import { tasks } from '../api/tasks/task.ts';
import { timestamp } from '../kube/clock.ts';
import { Informer } from '../kube/informer.ts';
import type { Runtime } from '../kube/runtime.ts';
import { podName } from './addon-contract.ts';
import { queueCaches } from './caches.ts';
import { PodPreviews } from './pod/previews.ts';
import { TaskTracker } from './tracker.ts';

const namespace = 'team';
const settings = platformSettings.parse({ namespace, image: 'i', databaseImage: 'i', brokerImage: 'i' });

/** Caches, and a tracker that is told of their changes as the queue tells it. */
function trackedCaches() {
  const informer: Runtime['informer'] = (resource, options) => new Informer(resource, options);
  const caches = queueCaches({ informer } as Runtime);
  const previews = new PodPreviews(caches, settings, unplaced);
  const tracker = new TaskTracker(namespace, caches, previews);
  caches.tasks.onChange(({ object, current }) => tracker.track(object.metadata.name, current));
  caches.subjects.onChange(({ object }) => tracker.invalidateSubject(object.metadata.name));
  caches.kinds.onChange(() => tracker.invalidate());
  return { caches, previews, tracker };
}

const change = fc.record({
  is: fc.constantFrom('task', 'retry', 'pod', 'subject', 'kind', 'blocked', 'reserved', 'refused', 'time'),
  name: fc.constantFrom('a', 'b'),
  value: fc.nat(3),
});
type Change = typeof change extends fc.Arbitrary<infer T> ? T : never;

function apply(
  { caches, previews, tracker }: ReturnType<typeof trackedCaches>,
  { is, name, value }: Change,
  turn: number,
) {
  const stored = (as: string) => ({
    namespace,
    name: as,
    uid: as,
    resourceVersion: String(turn),
    generation: turn,
    creationTimestamp: timestamp(0),
  });
  const tracked = tracker.trackedTasks.get(name);
  if (is === 'task') {
    const spec = tasks.spec.parse({
      kind: 'work',
      subject: name,
      hold: value === 3,
      priority: value || undefined,
    });
    caches.tasks.remember({ metadata: stored(name), spec });
  } else if (is === 'subject') {
    caches.subjects.remember({ metadata: stored(name), spec: { tags: value % 2 ? ['Wanted'] : [] } });
  } else if (is === 'kind') {
    const spec = { kinds: ['work'], selector: 'tag:Wanted', container: { image: 'tool' } };
    caches.addons.remember({ metadata: stored('tool'), spec });
    caches.kinds.remember({ metadata: stored('work'), spec: { priority: value } });
  }
  if (!tracked) return;
  const retryAt = (turn + value) * 1000;
  if (is === 'retry') {
    const status = {
      state: 'Ready',
      reason: 'Retrying',
      attempts: value,
      retryAt: timestamp(retryAt),
    } as const;
    const metadata = { ...tracked.task.metadata, resourceVersion: String(turn) };
    caches.tasks.remember({ ...tracked.task, metadata, status });
  } else if (is === 'pod') {
    const metadata = { ...stored(podName(tracked.task, value)), labels: { [labels.task]: name } };
    caches.pods.remember({ metadata });
  } else if (is === 'refused') {
    const wait = { state: 'Ready', reason: 'CreateFailed', message: 'It was refused.' } as const;
    Object.assign(tracked, { createFailure: { wait, retryAt, preview: previews.of(tracked.task, tracked) } });
  } else if (is === 'blocked') tracked.blockedSince = value;
  else if (is === 'reserved') tracked.hasReservation = true;
}

test('a snapshot that reuses entries is the same as one that makes them all anew', () => {
  let reused = 0;
  fc.assert(
    fc.property(fc.array(change, { maxLength: 60, size: 'max' }), (changes) => {
      const [reusing, fresh] = [trackedCaches(), trackedCaches()];
      let before: unknown[] = [];
      for (const [index, each] of changes.entries()) {
        const turn = index + 1;
        for (const queue of [reusing, fresh]) apply(queue, each, turn);
        for (const tracked of fresh.tracker.trackedTasks.values()) tracked.entry = undefined;
        const { sources, ...snapshot } = reusing.tracker.snapshot(turn * 1000, new Map());
        expect(fresh.tracker.snapshot(turn * 1000, new Map())).toEqual({
          ...snapshot,
          sources: expect.anything(),
        });
        expect(sources.map(({ task }) => task.metadata.name)).toEqual(
          [...snapshot.active, ...snapshot.waiting].map(({ name }) => name),
        );
        reused += snapshot.waiting.filter((entry) => before.includes(entry)).length;
        before = snapshot.waiting;
      }
    }),
  );
  expect(reused).toBeGreaterThan(100);
});
