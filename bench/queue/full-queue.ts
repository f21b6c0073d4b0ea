import { pino } from 'pino';
import { Registry } from 'prom-client';
import { platformSettings } from '../../src/api/platform.ts';
import { tasks } from '../../src/api/tasks/task.ts';
import { systemClock as clock, timestamp } from '../../src/kube/clock.ts';
import type { Metadata } from '../../src/kube/objects.ts';
import { Runtime } from '../../src/kube/runtime.ts';
import { queueCaches } from '../../src/tasks/caches.ts';
import { Dispatcher } from '../../src/tasks/dispatcher.ts';
import { queueMetrics } from '../../src/tasks/metrics.ts';
import { unplaced } from '../../test/support/unplaced.ts';
import type { Bench } from '../benchmark.ts';

const namespace = 'bench-scheduling';
const kinds = ['discover', 'analyze', 'report'];
const tasksPerSubject = 6;

/**
 * The operator's dispatcher, in this process, over caches that are filled directly. The quota is full, so a pass
 * sends no request. Kinds depend on each other and tasks share subjects, so the rules and escalation have work to do.
 */
export function fullQueue({ client, signal }: Bench, waiting: number): Dispatcher {
  const runtime = new Runtime({
    client,
    signal,
    clock,
    log: pino({ level: 'silent' }),
    metrics: new Registry(),
  });
  const caches = queueCaches(runtime);
  const dispatcher = new Dispatcher(namespace, {
    runtime,
    caches,
    settings: platformSettings.parse({
      namespace,
      image: 'unused',
      databaseImage: 'unused',
      brokerImage: 'unused',
    }),
    placement: unplaced,
    metrics: queueMetrics(runtime.metrics, caches.tasks),
    onSchedulingChange: () => {},
    wake: () => {},
  });

  const creationTimestamp = timestamp(clock.now());
  const stored = (name: string): Metadata => ({
    namespace,
    name,
    uid: name,
    resourceVersion: '1',
    generation: 1,
    creationTimestamp,
  });
  const hard = { pods: '10' };
  caches.quotas.remember({ metadata: stored('room'), spec: { hard }, status: { hard, used: hard } });
  caches.addons.remember({ metadata: stored('tool'), spec: { kinds, container: { image: 'tool' } } });
  for (const [index, kind] of kinds.entries()) {
    caches.kinds.remember({
      metadata: stored(kind),
      spec: { priority: 0, dependencies: kinds.slice(0, index) },
    });
  }
  for (let index = 0; index < waiting; index++) {
    const subject = `subject-${Math.floor(index / tasksPerSubject)}`;
    const spec = tasks.spec.parse({
      kind: kinds[index % kinds.length],
      subject: index % 5 === 0 ? undefined : subject,
      priority: (index * 7919) % 11,
    });
    caches.subjects.remember({ metadata: stored(subject), spec: {} });
    const task = caches.tasks.remember({ metadata: stored(`task-${index}`), spec });
    dispatcher.tracker.track(task.metadata.name, task);
  }
  return dispatcher;
}
