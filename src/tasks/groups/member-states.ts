import { isFinished, type TaskState } from '../../api/tasks/fields.ts';
import type { TaskGroup, TaskGroupStatus } from '../../api/tasks/group.ts';

/** The members that have been made, and how they ended. It outlasts their Tasks, so that none runs twice. */
export type MemberStates = Map<string, TaskState>;

/** The lists of `status.members`, each with the state that it stands for. */
const lists = [
  ['unfinished', 'Ready'],
  ['succeeded', 'Succeeded'],
  ['failed', 'Failed'],
  ['canceled', 'Canceled'],
] as const;

export function readLedger({ status }: TaskGroup): MemberStates {
  return new Map(
    lists.flatMap(([list, state]) => (status?.members?.[list] ?? []).map((name) => [name, state])),
  );
}

/** The ledger as `status.members`. */
export function storedLedger(memberStates: MemberStates): TaskGroupStatus['members'] {
  if (memberStates.size === 0) return undefined;
  const members: TaskGroupStatus['members'] = {};
  for (const [list, state] of lists) {
    const names = [...memberStates.keys()].filter((name) => memberStates.get(name) === state);
    if (names.length > 0) members[list] = names.toSorted();
  }
  return members;
}

/** An ending is final. All unfinished states are entered as one, so a member changes the ledger only twice. */
export function enter(memberStates: MemberStates, member: string, state: TaskState | undefined): void {
  if (!isFinished(memberStates.get(member)))
    memberStates.set(member, state && isFinished(state) ? state : 'Ready');
}
