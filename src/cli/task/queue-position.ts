import { stateOf } from '../../api/tasks/fields.ts';
import type { Task } from '../../client/index.ts';
import { byQueueOrder } from './queue.ts';

/** A task's position among the unfinished ones. */
export interface QueuePosition {
  /** The task that it waits for, then the one that that one waits for, and so on. */
  waitsFor: Task[];
  /** Those that get room before it. */
  ahead?: Task[];
  running?: Task[];
}

const wantsRoom = (task: Task) => ['Ready', 'QuotaBlocked'].includes(stateOf(task));

export const isWaiting = (task: Task): boolean => wantsRoom(task) || stateOf(task) === 'Postponed';

export function queuePositionOf(task: Task, unfinished: Task[] | undefined): QueuePosition {
  if (!unfinished) return { waitsFor: [] };
  const others = new Map(unfinished.map((other) => [other.metadata.name, other]));
  others.delete(task.metadata.name);
  const running = [...others.values()].filter((other) => ['Pending', 'Running'].includes(stateOf(other)));
  const ahead = [...others.values()]
    .filter((other) => wantsRoom(other) && byQueueOrder(other, task) < 0)
    .sort(byQueueOrder);

  const waitsFor: Task[] = [];
  for (let next = awaited(task, others); next; next = awaited(next, others)) {
    waitsFor.push(next);
    others.delete(next.metadata.name);
  }
  return wantsRoom(task) ? { waitsFor, ahead, running } : { waitsFor };
}

function awaited(task: Task, others: Map<string, Task>): Task | undefined {
  return others.get(task.status?.waitsFor ?? '');
}
