import { isFinished } from '../api/tasks/fields.ts';
import { tasks, type Task } from '../api/tasks/task.ts';
import { refOf, type Pod } from '../kube/objects.ts';
import type { Runtime } from '../kube/runtime.ts';
import { attemptOf, currentAttempt, hasOpenAttempt, type QueueCaches } from './caches.ts';
import { interrupted } from './files/archive.ts';
import type { Archives } from './files/archives.ts';
import type { QueueMetrics } from './metrics.ts';
import { attemptResultOf, podDeleted, reasonToStop, stopOf, stuckAt } from './pod/attempt-result.ts';
import { deletePod, markStopped } from './pod/removal.ts';
import { PodCleanup } from './pod/cleanup.ts';
import { hasPendingFiles, StatusDraft } from './status-draft.ts';
import {
  expiryOf,
  recordResult,
  recordPriority,
  recordProgress,
  recordWait,
  type SchedulingResult,
} from './transitions.ts';

/** A cancel waits for its files this long at most. */
const cancelFilesWaitMs = 2000;

export interface TaskLifecycleParts {
  runtime: Runtime;
  caches: QueueCaches;
  archives: Archives;
  metrics: QueueMetrics;
  schedulingOf: (task: Task) => SchedulingResult | undefined;
}

/** Takes one task a step further. It is the only writer of a task's status, but for `report`. */
export class TaskLifecycle {
  readonly #parts: TaskLifecycleParts;
  readonly #cleanup: PodCleanup;

  constructor(parts: TaskLifecycleParts) {
    this.#parts = parts;
    this.#cleanup = new PodCleanup(parts);
  }

  /** Returns when time alone calls for the next step. */
  async reconcile(key: string): Promise<number> {
    const { caches, archives } = this.#parts;
    const found = caches.tasks.get(refOf(key));
    const task = found?.metadata.deletionTimestamp ? undefined : found;
    const byAttempt = new Map<number, Pod>();
    for (const pod of caches.pods.indexed(key)) {
      const attempt = task && attemptOf(task, pod);
      if (attempt) byAttempt.set(attempt, pod);
      else await this.#cleanup.removeOrphan(pod);
    }
    if (!task) return Infinity;

    const { saved, dueAt } = await this.#advance(task, byAttempt);
    const live = isFinished(saved.status?.state) ? Infinity : currentAttempt(saved);
    const ended = [...byAttempt].filter(([attempt]) => attempt < live);
    const cleanupDueAt = await Promise.all(
      ended.map(([attempt, pod]) => this.#cleanup.removeEnded(saved, attempt, pod)),
    );
    archives.prune(
      saved,
      (attempt) => byAttempt.has(attempt) || (attempt === saved.status?.attempts && hasPendingFiles(saved)),
    );
    return Math.min(dueAt, ...cleanupDueAt, await this.#deleteIfExpired(saved));
  }

  async #advance(task: Task, byAttempt: Map<number, Pod>): Promise<{ saved: Task; dueAt: number }> {
    const { runtime, caches, archives, metrics, schedulingOf } = this.#parts;
    const draft = new StatusDraft(task, runtime.clock.now());
    let dueAt = Infinity;
    if (!isFinished(task.status?.state)) {
      const attempt = currentAttempt(task);
      const pod = byAttempt.get(attempt);
      const scheduling = schedulingOf(task);
      if (scheduling) recordPriority(draft, scheduling);
      if (pod) {
        const next = await this.#runAttempt(draft, task, attempt, pod);
        if ('filesDueAt' in next) return { saved: task, dueAt: next.filesDueAt };
        dueAt = next.dueAt;
      } else if (hasOpenAttempt(task)) {
        recordResult(draft, task, podDeleted, runtime.clock.now());
      } else {
        recordWait(draft, task, scheduling?.attempt === attempt ? scheduling : undefined);
      }
    }
    if (!draft.status.state) return { saved: task, dueAt };
    const archive = archives.find(task, draft.status.attempts ?? 0);
    if (archive?.closedAt !== undefined) draft.file(archive.filesStatus);
    else if (hasPendingFiles(task) && byAttempt.size === 0) draft.file(interrupted);
    const saved = await draft.save(runtime, caches.tasks);
    if (draft.result) metrics.attempts.inc({ outcome: draft.result });
    return { saved, dueAt };
  }

  async #runAttempt(
    draft: StatusDraft,
    task: Task,
    attempt: number,
    pod: Pod,
  ): Promise<{ dueAt: number } | { filesDueAt: number }> {
    const { runtime, archives } = this.#parts;
    const now = runtime.clock.now();
    const archive = archives.of(task, attempt);
    archive.observe(pod);
    const result = attemptResultOf(pod, now);
    if (!result) {
      const dueAt = await this.#stopIfDue(task, pod, now);
      recordProgress(draft, this.#parts.caches.pods.get(pod.metadata) ?? pod, attempt);
      return { dueAt };
    }

    archive.close(pod, { uid: task.metadata.uid ?? '', attempt });
    const cancelDueAt = task.spec.cancel ? (archive.closedAt ?? now) + cancelFilesWaitMs : Infinity;
    const filesDueAt = Math.min(archives.waitDeadline(archive), cancelDueAt);
    if (now < filesDueAt) return { filesDueAt };
    recordProgress(draft, pod, attempt);
    draft.addPodEvents(archive.podEvents);
    recordResult(draft, task, result, now);
    return { dueAt: Infinity };
  }

  async #stopIfDue(task: Task, pod: Pod, now: number): Promise<number> {
    const { runtime, caches } = this.#parts;
    if (pod.metadata.deletionTimestamp) return stuckAt(pod);
    if (!stopOf(pod)) {
      const reason = reasonToStop(task, pod, now);
      if (typeof reason === 'number') return reason;
      await markStopped(runtime.client, caches.pods, pod, { ...reason, at: now });
    }
    await deletePod(runtime.client, pod);
    return Infinity;
  }

  async #deleteIfExpired(task: Task): Promise<number> {
    const { client, clock, events } = this.#parts.runtime;
    const expiresAt = expiryOf(task);
    if (clock.now() < expiresAt) return expiresAt;
    const { uid, resourceVersion } = task.metadata;
    await client.delete(tasks, task.metadata, { preconditions: { uid, resourceVersion } });
    events.record(task, {
      type: 'Normal',
      reason: 'Released',
      message: 'Its TTL has passed, so it and its files are deleted.',
    });
    return Infinity;
  }
}
