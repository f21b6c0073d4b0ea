import { isFinished, type TaskState } from '../../api/tasks/fields.ts';
import type { TaskGroup, TaskGroupStatus } from '../../api/tasks/group.ts';

/** The lists of `status.members`, each with the state that it stands for. */
const lists = [
  ['unfinished', 'Ready'],
  ['succeeded', 'Succeeded'],
  ['failed', 'Failed'],
  ['canceled', 'Canceled'],
] as const;

/** The members that have had a Task, and how they ended. It outlives their Tasks, so that none runs twice. */
export class MemberStates {
  readonly #states: Map<string, TaskState>;

  constructor({ status }: TaskGroup) {
    this.#states = new Map(
      lists.flatMap(([list, state]) => (status?.members?.[list] ?? []).map((name) => [name, state])),
    );
  }

  get byName(): ReadonlyMap<string, TaskState> {
    return this.#states;
  }

  /** A finished state is final. Every unfinished one is recorded as `Ready`, so each member causes two changes. */
  record(member: string, state: TaskState | undefined): void {
    if (isFinished(this.#states.get(member))) return;
    this.#states.set(member, state && isFinished(state) ? state : 'Ready');
  }

  toStatus(): TaskGroupStatus['members'] {
    if (this.#states.size === 0) return undefined;
    const members: TaskGroupStatus['members'] = {};
    for (const [list, state] of lists) {
      const names = [...this.#states.keys()].filter((name) => this.#states.get(name) === state);
      if (names.length > 0) members[list] = names.toSorted();
    }
    return members;
  }
}
