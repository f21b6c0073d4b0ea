import type { PlatformSettings } from '../api/platform.ts';
import { isFinished } from '../api/tasks/fields.ts';
import type { Task } from '../api/tasks/task.ts';
import type { Informer } from '../kube/informer.ts';
import { sameJson } from '../kube/json.ts';
import { keyOf, type KubeObject, type Pod } from '../kube/objects.ts';
import { hasFinished } from '../kube/pod-state.ts';
import type { Runtime } from '../kube/runtime.ts';
import type { Placement } from '../placement/placement.ts';
import { openAttachments } from './attachments.ts';
import { currentAttempt, queueCaches, taskKeyOf, type QueueCaches } from './caches.ts';
import { Dispatcher } from './dispatcher.ts';
import { Archives } from './files/archives.ts';
import { PodEvents } from './files/pod-events.ts';
import { Lifecycle } from './lifecycle.ts';
import { queueMetrics } from './metrics.ts';
import { isUnschedulable } from './pod/outcome.ts';

export interface QueueOptions {
  settings: PlatformSettings;
  placement: Placement;
}

/**
 * Declares the queue's controllers: a `Dispatcher` per namespace says which pods to make, and the `Lifecycle`
 * sees each task through. Returns their caches, for other controllers to share.
 */
export function startTaskQueue(runtime: Runtime, { settings, placement }: QueueOptions): QueueCaches {
  const { clock } = runtime;
  const caches = queueCaches(runtime);
  const metrics = queueMetrics(runtime.metrics, caches.tasks);
  const dispatchers = new Map<string | undefined, Dispatcher>();
  const again = (time: number): { requeueAfterMs: number | undefined } => ({
    requeueAfterMs: time === Infinity ? undefined : Math.max(1, time - clock.now()),
  });

  const passes = runtime.queue('task-queue', async (namespace) => {
    const dispatcher = dispatchers.get(namespace);
    if (!dispatcher) return;
    if (clock.now() < dispatcher.restsUntil) return again(dispatcher.restsUntil);
    const dueAt = await dispatcher.pass();
    if (dispatcher.observer.tickets.size === 0) dispatchers.delete(namespace);
    return again(dueAt);
  });

  // Thousands of new tasks' statuses go through `notices`, and so never delay a task that runs.
  const step = oneAtATime(async (key) => again(await lifecycle.step(key)));
  const steps = runtime.queue('task', step, { concurrency: 16 });
  const notices = runtime.queue('task-notices', step, { concurrency: 4 });

  const store = openAttachments(runtime.client, settings, runtime.signal);
  const events = new PodEvents(runtime, caches.pods);
  const lifecycle = new Lifecycle({
    runtime,
    caches,
    metrics,
    archives: new Archives({ runtime, store, events }, caches.tasks, (key) => steps.add(key)),
    verdictOf: ({ metadata }) =>
      dispatchers.get(metadata.namespace)?.observer.tickets.get(metadata.name)?.verdict,
  });

  function wake(namespace = ''): void {
    if (dispatchers.has(namespace)) passes.add(namespace);
  }

  function redraw(namespace: string | undefined): void {
    dispatchers.get(namespace)?.observer.forget();
    dispatchers.get(namespace)?.forgetOrder();
    wake(namespace);
  }

  /** Pods are worked out again only when the part of an object that `shapes` picks has changed. */
  function watch<T extends KubeObject>(informer: Informer<T>, shapes: (object: T) => unknown): void {
    informer.onChange(({ object: { metadata }, previous, current }) => {
      const reshaped = !previous || !current || !sameJson(shapes(previous), shapes(current));
      (reshaped ? redraw : wake)(metadata.namespace ?? metadata.name);
    });
  }

  caches.tasks.onChange(({ object: { metadata }, previous, current }) => {
    const { namespace = '', name, generation, uid } = metadata;
    const onVerdict = (key: string): void => notices.add(key);
    const dispatcher =
      dispatchers.get(namespace) ??
      new Dispatcher(namespace, { runtime, caches, settings, placement, metrics, onVerdict, wake });
    dispatchers.set(namespace, dispatcher);
    dispatcher.observer.track(name, current);

    const edited = !current || previous?.metadata.generation !== generation || previous?.metadata.uid !== uid;
    // A new task, or one that returns to the line, may belong ahead of those that were next.
    if (edited || isRetried(previous, current)) dispatcher.forgetOrder();
    if (edited) (caches.pods.indexed(keyOf(metadata)).length > 0 ? steps : notices).add(keyOf(metadata));
    if (edited || phaseOf(previous) !== phaseOf(current)) wake(namespace);
  });
  caches.pods.onChange(({ object, previous, current }) => {
    const dispatcher = dispatchers.get(object.metadata.namespace);
    if (dispatcher && previous && holdsNode(previous) && !(current && keepsNode(current)))
      dispatcher.lastReleaseAt = clock.now();
    if (previous && !previous.spec?.nodeName && current?.spec?.nodeName) dispatcher?.startNext();
    if (current && isUnschedulable(current)) dispatcher?.forgetOrder();
    steps.add(taskKeyOf(object));
    wake(object.metadata.namespace);
  });
  caches.namespaces.onChange(({ object: { metadata }, current }) => {
    if (!current) for (const metric of [metrics.wait, metrics.preemptions]) metric.remove(metadata.name);
  });
  caches.subjects.onChange(({ object }) => wake(object.metadata.namespace));
  caches.quotas.onChange(({ object }) =>
    dispatchers.get(object.metadata.namespace)?.observer.retryQuotaRefusals(),
  );
  watch(caches.kinds, ({ spec }) => spec);
  watch(caches.addons, ({ spec }) => spec);
  watch(caches.extensions, ({ spec }) => spec);
  watch(caches.quotas, ({ spec }) => spec);
  watch(caches.limitRanges, ({ spec }) => spec);
  watch(caches.namespaces, ({ metadata }) => metadata.labels);
  placement.onChange(() => [...dispatchers.keys()].forEach(redraw));
  return caches;
}

/** All that the scheduler reads of a status. */
function phaseOf(task: Task | undefined): string {
  return task ? `${isFinished(task.status?.state)} ${currentAttempt(task)}` : '';
}

const isRetried = (before: Task | undefined, task: Task): boolean =>
  before !== undefined && currentAttempt(before) !== currentAttempt(task) && !isFinished(task.status?.state);

const holdsNode = (pod: Pod): boolean => pod.spec?.nodeName !== undefined && !hasFinished(pod);
const keepsNode = (pod: Pod): boolean => holdsNode(pod) && !pod.metadata.deletionTimestamp;

/** Lets several work queues share one function, which then never runs twice at once for a key. */
function oneAtATime<T>(run: (key: string) => Promise<T>): (key: string) => Promise<T> {
  const latest = new Map<string, Promise<unknown>>();
  return (key) => {
    const start = (): Promise<T> => run(key);
    const turn = (latest.get(key)?.then(start, start) ?? start()).finally(() => {
      if (latest.get(key) === turn) latest.delete(key);
    });
    latest.set(key, turn);
    return turn;
  };
}
