import { durationMs } from '../api/fields.ts';
import type { TaskGroup } from '../api/tasks/group.ts';
import type { Task } from '../api/tasks/task.ts';
import { controllerOf } from '../kube/objects.ts';
import { taskReasons } from './reasons.ts';

/** When a task is to be deleted. A group's members are deleted with their group instead. */
export function taskExpiry(task: Task): number {
  const { spec, status } = task;
  if (controllerOf(task)?.kind === 'TaskGroup') return Infinity;
  const isHeld = spec.hold && status?.state === 'Created';
  const heldAt = status?.events?.findLast(({ kind }) => kind === taskReasons.Held.name)?.last;
  return expiry(task, isHeld ? heldAt : undefined);
}

/** When a group is to be deleted. `ttl.created` applies only to a held group that has never created a Task. */
export function groupExpiry(group: TaskGroup, { hasCreatedTask }: { hasCreatedTask: boolean }): number {
  const { metadata, spec } = group;
  const neverSubmitted = spec.hold && !spec.cancel && !hasCreatedTask;
  return expiry(group, neverSubmitted ? metadata.creationTimestamp : undefined);
}

function expiry({ spec: { ttl }, status = {} }: Task | TaskGroup, heldSince: string | undefined): number {
  switch (status.state) {
    case 'Succeeded':
      return after(status.finishedAt, ttl.succeeded);
    case 'Failed':
      return after(status.finishedAt, ttl.failed);
    case 'Canceled':
      return after(status.finishedAt, ttl.canceled);
    default:
      return after(heldSince, ttl.created);
  }
}

function after(since: string | undefined, ttl: string): number {
  return since && ttl !== 'never' ? Date.parse(since) + durationMs(ttl) : Infinity;
}
