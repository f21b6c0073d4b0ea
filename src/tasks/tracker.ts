import { isFinished } from '../api/tasks/fields.ts';
import type { Task } from '../api/tasks/task.ts';
import { findCondition } from '../kube/conditions.ts';
import { keyOf, type Pod } from '../kube/objects.ts';
import { hasFinished } from '../kube/pod-state.ts';
import { podName } from './addon-contract.ts';
import { currentAttempt, hasOpenAttempt, type QueueCaches } from './caches.ts';
import { needsOf } from './capacity/needs.ts';
import type { NodeCapacity } from './capacity/node-capacity.ts';
import { matchesNode } from './capacity/node-fit.ts';
import { isUnschedulable, mainState, stopOf } from './pod/attempt-result.ts';
import type { CreateFailure } from './pod/create-failure.ts';
import type { PodPreview, PodPreviews } from './pod/previews.ts';
import { copiedReason, taskReasons } from './reasons.ts';
import {
  noNeeds,
  plus,
  type ActiveTask,
  type Amounts,
  type Needs,
  type QueueEntry,
  type SchedulingResult,
  type WaitingTask,
} from './scheduling/model.ts';

/** What the scheduler remembers of an unfinished task. A restart loses it, and with it only some patience. */
export interface TrackedTask {
  task: Task;
  pod?: Pod | undefined;
  arrival: number;
  queuedAt?: number | undefined;
  blockedSince?: number | undefined;
  hasReservation?: boolean;
  createFailure?: (CreateFailure & { preview: PodPreview }) | undefined;
  scheduling?: SchedulingResult;
}

/** Turns a namespace's cached objects into the scheduler's terms. */
export class TaskTracker {
  /** By the task's name. */
  readonly trackedTasks = new Map<string, TrackedTask>();
  readonly #namespace: string;
  readonly #caches: QueueCaches;
  readonly #previews: PodPreviews;
  #podNeeds = new WeakMap<Pod, Needs>();
  #lastArrival = 0;

  constructor(namespace: string, caches: QueueCaches, previews: PodPreviews) {
    this.#namespace = namespace;
    this.#caches = caches;
    this.#previews = previews;
  }

  /** Call with each change of a task, in the order of the watch, which breaks ties within a second. */
  track(name: string, task: Task | undefined): void {
    const tracked = this.trackedTasks.get(name);
    if (!task || task.metadata.deletionTimestamp || isFinished(task.status?.state)) {
      this.trackedTasks.delete(name);
    } else if (tracked && tracked.task.metadata.uid === task.metadata.uid) {
      tracked.task = task;
    } else {
      const second = Date.parse(task.metadata.creationTimestamp ?? '') / 1000;
      this.trackedTasks.set(name, { task, arrival: second * 2 ** 20 + (this.#lastArrival++ % 2 ** 20) });
    }
  }

  /** The API server's word that a quota is full holds only until that quota changes. */
  retryQuotaFailures(): void {
    for (const { createFailure } of this.trackedTasks.values())
      if (createFailure?.wait.reason === taskReasons.QuotaFull.name) createFailure.retryAt = 0;
  }

  invalidate(): void {
    this.#previews.invalidate();
    this.#podNeeds = new WeakMap();
  }

  /** What this queue's pods use of the quotas, with those of finished tasks whose sidecars linger. */
  quotaInUse(): Amounts {
    return this.#caches.pods
      .all()
      .filter((pod) => pod.metadata.namespace === this.#namespace && !hasFinished(pod))
      .reduce<Amounts>((sum, pod) => plus(sum, this.#needsOf(pod).quota), {});
  }

  /** The pods that the last observation met, as they are now. */
  pods(): Pod[] {
    return [...this.trackedTasks.values()].flatMap(
      ({ pod }) => (pod && this.#caches.pods.get(pod.metadata)) ?? [],
    );
  }

  snapshot(
    now: number,
    nodes: ReadonlyMap<string, NodeCapacity>,
  ): { waiting: WaitingTask[]; active: ActiveTask[]; reviewAt: number } {
    this.#refreshPods();
    const waiting: WaitingTask[] = [];
    const active: ActiveTask[] = [];
    let reviewAt = Infinity;
    for (const tracked of this.trackedTasks.values()) {
      const { task } = tracked;
      if (tracked.pod || hasOpenAttempt(task)) {
        active.push(this.#active(tracked, now, nodes));
      } else if (task.spec.hold || task.spec.cancel) {
        Object.assign(tracked, { queuedAt: undefined, blockedSince: undefined, hasReservation: false });
      } else {
        tracked.queuedAt ??= now;
        const { entry, retryAt = Infinity } = this.#waiting(tracked, now);
        waiting.push(entry);
        reviewAt = Math.min(reviewAt, retryAt);
      }
    }
    return { waiting, active, reviewAt };
  }

  /** Also restores reservations after a restart: a preempted pod's annotation names the task that gets its room. */
  #refreshPods(): void {
    for (const tracked of this.trackedTasks.values()) {
      const { task } = tracked;
      const pods = this.#caches.pods.indexed(keyOf(task.metadata));
      tracked.pod = pods.find(({ metadata }) => metadata.name === podName(task, currentAttempt(task)));
      const stop = tracked.pod && stopOf(tracked.pod);
      if (stop?.reason !== taskReasons.Preempted.name) continue;
      const preemptor = this.trackedTasks.get(stop.inFavourOf ?? '');
      if (preemptor) preemptor.hasReservation ??= true;
    }
  }

  /** `retryAt` is when its backoff ends, if it is in one. */
  #waiting(tracked: TrackedTask, now: number): { entry: WaitingTask; retryAt?: number } {
    const preview = this.#previews.of(tracked.task, tracked);
    if (tracked.createFailure?.preview !== preview) tracked.createFailure = undefined;
    const { task, createFailure } = tracked;
    const entry: WaitingTask = this.#entry(tracked, preview.needs, preview.addon);

    const retryAt = task.status?.retryAt ? Date.parse(task.status.retryAt) : 0;
    if (now < retryAt) {
      const { reason = '', message = '', waitsFor } = task.status ?? {};
      entry.blocker = { state: 'Ready', reason: copiedReason(reason), message, waitsFor };
      entry.backingOff = reason === taskReasons.Unschedulable.name;
      return { entry, retryAt };
    }
    if (createFailure && now < createFailure.retryAt) {
      entry.blocker = createFailure.wait;
      entry.keepsPlace = createFailure.keepsPlace;
      return { entry, retryAt: createFailure.retryAt };
    }
    entry.blocker = preview.blocker;
    return { entry };
  }

  #active(tracked: TrackedTask, now: number, nodes: ReadonlyMap<string, NodeCapacity>): ActiveTask {
    const { pod, task } = tracked;
    const node = pod?.spec?.nodeName;
    const unschedulable = pod && isUnschedulable(pod);
    if (unschedulable) tracked.blockedSince ??= now;
    if (node) Object.assign(tracked, { blockedSince: undefined, hasReservation: false });
    const lacksRoom =
      unschedulable && /Insufficient |Too many pods/.test(findCondition(pod, 'PodScheduled')?.message ?? '');
    const suitable = (spec: Pod['spec']): string[] =>
      lacksRoom && spec
        ? [...nodes].filter(([, capacity]) => matchesNode(capacity.node, spec)).map(([name]) => name)
        : [];
    return {
      ...this.#entry(tracked, pod && !hasFinished(pod) ? this.#needsOf(pod) : noNeeds, task.status?.addon),
      node,
      podCreatedAt: Date.parse(pod?.metadata.creationTimestamp ?? '') || now,
      stopping:
        !pod ||
        hasFinished(pod) ||
        Boolean(pod.metadata.deletionTimestamp ?? stopOf(pod) ?? mainState(pod)?.terminated),
      suitableNodes: unschedulable ? suitable(pod.spec) : undefined,
    };
  }

  #entry(
    { task: { metadata, spec }, arrival, blockedSince, hasReservation }: TrackedTask,
    needs: Needs,
    addon: string | undefined,
  ): QueueEntry {
    const kind =
      spec.kind === undefined
        ? undefined
        : this.#caches.kinds.get({ namespace: this.#namespace, name: spec.kind });
    return {
      name: metadata.name,
      priority: spec.priority ?? kind?.spec.priority ?? 0,
      arrival,
      kind: spec.kind,
      addon: spec.addon ?? addon,
      subject: spec.subject,
      isolated: spec.policy.isolated,
      preemptEnabled: spec.policy.preemptEnabled,
      preemptExempt: spec.policy.preemptExempt,
      needs,
      blockedSince,
      hasReservation,
    };
  }

  #needsOf(pod: Pod): Needs {
    const needs =
      this.#podNeeds.get(pod) ??
      (pod.spec ? needsOf(pod.spec, this.#caches.quotas.indexed(this.#namespace)) : noNeeds);
    this.#podNeeds.set(pod, needs);
    return needs;
  }
}
