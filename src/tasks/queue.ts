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
import { TaskLifecycle } from './lifecycle.ts';
import { queueMetrics } from './metrics.ts';
import { isUnschedulable } from './pod/attempt-result.ts';

export interface QueueOptions {
  settings: PlatformSettings;
  placement: Placement;
}

/**
 * Declares the queue's controllers: a `Dispatcher` per namespace says which pods to make, and the `TaskLifecycle`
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
    if (clock.now() < dispatcher.throttledUntil) return again(dispatcher.throttledUntil);
    const dueAt = await dispatcher.pass();
    if (dispatcher.tracker.trackedTasks.size === 0) dispatchers.delete(namespace);
    return again(dueAt);
  });

  // Thousands of new tasks' statuses go through `statusUpdates`, and so never delay a task that runs.
  const reconcile = oneAtATime(async (key) => again(await lifecycle.reconcile(key)));
  const reconciles = runtime.queue('task', reconcile, { concurrency: 16 });
  const statusUpdates = runtime.queue('task-notices', reconcile, { concurrency: 4 });

  const store = openAttachments(runtime.client, settings, runtime.signal);
  const events = new PodEvents(runtime, caches.pods);
  const lifecycle = new TaskLifecycle({
    runtime,
    caches,
    metrics,
    archives: new Archives({ runtime, store, events }, caches.tasks, (key) => reconciles.add(key)),
    schedulingOf: ({ metadata }) =>
      dispatchers.get(metadata.namespace)?.tracker.trackedTasks.get(metadata.name)?.scheduling,
  });

  function wake(namespace = ''): void {
    if (dispatchers.has(namespace)) passes.add(namespace);
  }

  function invalidatePods(namespace: string | undefined): void {
    dispatchers.get(namespace)?.tracker.invalidate();
    dispatchers.get(namespace)?.clearUpNext();
    wake(namespace);
  }

  /** Pods are worked out again only when the part of an object that `podInputs` picks has changed. */
  function watch<T extends KubeObject>(informer: Informer<T>, podInputs: (object: T) => unknown): void {
    informer.onChange(({ object: { metadata }, previous, current }) => {
      const changed = !previous || !current || !sameJson(podInputs(previous), podInputs(current));
      (changed ? invalidatePods : wake)(metadata.namespace ?? metadata.name);
    });
  }

  caches.tasks.onChange(({ object: { metadata }, previous, current }) => {
    const { namespace = '', name, generation, uid } = metadata;
    const onSchedulingChange = (key: string): void => statusUpdates.add(key);
    const dispatcher =
      dispatchers.get(namespace) ??
      new Dispatcher(namespace, { runtime, caches, settings, placement, metrics, onSchedulingChange, wake });
    dispatchers.set(namespace, dispatcher);
    dispatcher.tracker.track(name, current);

    const edited = !current || previous?.metadata.generation !== generation || previous?.metadata.uid !== uid;
    // A new task, or one that returns to the line, may belong ahead of those that were next.
    if (edited || isRetried(previous, current)) dispatcher.clearUpNext();
    if (edited)
      (caches.pods.indexed(keyOf(metadata)).length > 0 ? reconciles : statusUpdates).add(keyOf(metadata));
    if (edited || schedulingStateOf(previous) !== schedulingStateOf(current)) wake(namespace);
  });
  caches.pods.onChange(({ object, previous, current }) => {
    const dispatcher = dispatchers.get(object.metadata.namespace);
    if (dispatcher && previous && holdsNode(previous) && !(current && keepsNode(current)))
      dispatcher.lastReleaseAt = clock.now();
    if (previous && !previous.spec?.nodeName && current?.spec?.nodeName) dispatcher?.startNext();
    if (current && isUnschedulable(current)) dispatcher?.clearUpNext();
    reconciles.add(taskKeyOf(object));
    wake(object.metadata.namespace);
  });
  caches.namespaces.onChange(({ object: { metadata }, current }) => {
    if (!current) for (const metric of [metrics.wait, metrics.preemptions]) metric.remove(metadata.name);
  });
  caches.subjects.onChange(({ object: { metadata } }) => {
    dispatchers.get(metadata.namespace)?.tracker.invalidateSubject(metadata.name);
    wake(metadata.namespace);
  });
  caches.quotas.onChange(({ object }) =>
    dispatchers.get(object.metadata.namespace)?.tracker.retryQuotaFailures(),
  );
  watch(caches.kinds, ({ spec }) => spec);
  watch(caches.addons, ({ spec }) => spec);
  watch(caches.extensions, ({ spec }) => spec);
  watch(caches.quotas, ({ spec }) => spec);
  watch(caches.limitRanges, ({ spec }) => spec);
  watch(caches.namespaces, ({ metadata }) => metadata.labels);
  placement.onChange(() => [...dispatchers.keys()].forEach(invalidatePods));
  return caches;
}

/** All that the scheduler reads of a status. */
function schedulingStateOf(task: Task | undefined): string {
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
    const result = (latest.get(key)?.then(start, start) ?? start()).finally(() => {
      if (latest.get(key) === result) latest.delete(key);
    });
    latest.set(key, result);
    return result;
  };
}
