import { isFinished } from '../api/tasks/fields.ts';
import { taskLimits } from '../api/tasks/limits.ts';
import type { Task, TaskEvent, TaskStatus } from '../api/tasks/task.ts';
import { timestamp } from '../kube/clock.ts';
import { conditionsFrom, findCondition, type ConditionInput } from '../kube/conditions.ts';
import type { EventInput } from '../kube/events.ts';
import type { Informer } from '../kube/informer.ts';
import type { Event } from '../kube/objects.ts';
import type { Runtime } from '../kube/runtime.ts';
import { newAttachmentKey } from './attachments.ts';
import { isUnderWay, timeOf, type FilesStatus } from './files/archive.ts';
import type { AttemptResult } from './pod/attempt-result.ts';
import type { Wait } from './scheduling/model.ts';
import { patchStatus } from './status-patch.ts';

const filesCondition = 'FilesStored';

/** Whether the status says that the latest attempt's files are yet to be stored. */
export const hasPendingFiles = (task: Task): boolean =>
  isUnderWay(findCondition(task, filesCondition)?.reason);

const maxEventText = 256;

/** The next status of a task, and the Events that announce it. */
export class StatusDraft {
  readonly status: TaskStatus;
  /** How the attempt ended, if this is the status that records it. */
  result: AttemptResult['is'] | undefined;
  readonly #task: Task;
  readonly #now: number;
  readonly #occurrences: EventInput[] = [];
  #files: ConditionInput | undefined;

  constructor(task: Task, now: number) {
    this.#task = task;
    this.#now = now;
    this.status = { ...task.status, attachmentKey: task.status?.attachmentKey ?? newAttachmentKey() };
    const files = findCondition(task, filesCondition);
    this.#files = files && { ...files, holds: files.status === 'True' };
  }

  /** Says whether the state or the reason is new. */
  enter({ state, reason, message }: Wait): boolean {
    const changed = state !== this.status.state || reason !== this.status.reason;
    Object.assign(this.status, { state, reason, message });
    if (isFinished(state)) this.status.finishedAt ??= timestamp(this.#now);
    return changed;
  }

  announce(kind: string, message: string, type: EventInput['type'] = 'Normal'): void {
    this.#occurrences.push({ type, reason: kind, message });
    this.#remember({ kind, reason: message, count: 1, last: timestamp(this.#now) });
  }

  /** Kubernetes forgets them within the hour. */
  addPodEvents(events: Event[]): void {
    for (const event of events) {
      this.#remember({
        kind: event.reason ?? 'Pod',
        reason: event.message ?? '',
        count: event.count ?? 1,
        last: timeOf(event),
      });
    }
  }

  file({ reason, message, attached }: FilesStatus): void {
    this.#files = { type: filesCondition, holds: reason === 'Stored', reason, message };
    if (attached) this.status.attached = attached.slice(0, taskLimits.attached);
  }

  /** Returns the task as it is afterwards. */
  async save({ client, events }: Runtime, cache: Informer<Task>): Promise<Task> {
    const task = this.#task;
    const { state, reason = '', message = '' } = this.status;
    const ready = { type: 'Ready', holds: state === 'Succeeded', reason, message };
    const next = {
      ...this.status,
      observedGeneration: task.metadata.generation,
      conditions: conditionsFrom(this.#files ? [ready, this.#files] : [ready], task, this.#now),
    };
    const saved = await patchStatus(client, cache, task, next);
    if (!saved) return task;
    for (const occurrence of this.#occurrences) events.record(saved, occurrence);
    return saved;
  }

  #remember(event: TaskEvent): void {
    const reason = event.reason.slice(0, maxEventText);
    const before = this.status.events ?? [];
    const repeat = before.find((other) => other.kind === event.kind && other.reason === reason);
    const merged = { ...event, reason, count: event.count + (repeat?.count ?? 0) };
    this.status.events = [...before.filter((other) => other !== repeat), merged]
      .toSorted((a, b) => Date.parse(a.last) - Date.parse(b.last))
      .slice(-taskLimits.events);
  }
}
