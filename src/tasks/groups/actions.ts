import { isFinished } from '../../api/tasks/fields.ts';
import type { TaskGroupSpec } from '../../api/tasks/group.ts';
import type { Task } from '../../api/tasks/task.ts';
import { heldByGroup } from './member-task.ts';
import type { Member } from './members.ts';

export type GroupAction =
  { is: 'create'; member: string; cancel: boolean } | { is: 'cancel' | 'hold' | 'submit'; task: Task };

/** Whether the members that have not ended are to be canceled. */
export function isStopping({ cancel, mode }: TaskGroupSpec, members: Member[]): boolean {
  return (
    cancel || (mode === 'pipeline' && members.some(({ state }) => state === 'Failed' || state === 'Canceled'))
  );
}

/** The members that should have a Task by now, and don't. A pipeline's member gets one only when its turn comes. */
export function dueMembers(spec: TaskGroupSpec, members: Member[]): Member[] {
  const uncreated = members.filter(({ created }) => !created);
  if (isStopping(spec, members)) return uncreated;
  if (spec.hold) return [];
  if (spec.mode === 'batch') return uncreated;
  return members.some(({ created, state }) => created && !isFinished(state)) ? [] : uncreated.slice(0, 1);
}

/** What to do next, the most urgent first. */
export function nextActions(spec: TaskGroupSpec, members: Member[]): GroupAction[] {
  const cancel = isStopping(spec, members);
  const patches = members.flatMap(({ task, state }): GroupAction[] => {
    if (!task || isFinished(state) || task.spec.cancel) return [];
    if (cancel) return [{ is: 'cancel', task }];
    if (spec.hold) return task.spec.hold ? [] : [{ is: 'hold', task }];
    return task.metadata.annotations?.[heldByGroup] ? [{ is: 'submit', task }] : [];
  });
  const creations = dueMembers(spec, members)
    .filter(({ blocker }) => !blocker)
    .map(({ name }): GroupAction => ({ is: 'create', member: name, cancel }));
  return [...patches, ...creations];
}
