import {
  isActive,
  type ActiveTask,
  type Decision,
  type QueueEntry,
  type QueueState,
  type WaitingTask,
} from './model.ts';

type Task = WaitingTask | ActiveTask;

/** The unfinished tasks that do the same work on one subject. They run one at a time. */
export interface Siblings {
  active: ActiveTask[];
  all: Task[];
  newest: Task;
  /** What they depend on, once it has been worked out. */
  dependencies?: Dependency[];
}

/** In a cycle of kinds every task would wait for ever, so there only running tasks are waited for. */
interface Dependency {
  siblings: Siblings;
  cyclic: boolean;
}

/** Who waits for whom. It works on whole sets of siblings, so that its cost is linear in the number of tasks. */
export class Relations {
  readonly #state: QueueState;
  /** By kind (or `/ADDON`), then by subject. */
  readonly #siblings = new Map<string, Map<string, Siblings>>();
  readonly #reachable = new Map<string, Set<string>>();

  constructor(state: QueueState) {
    this.#state = state;
    for (const task of [...state.active, ...state.waiting]) {
      const work = workOf(task);
      if (work === undefined || task.subject === undefined) continue;
      const bySubject = ensure(this.#siblings, work, () => new Map<string, Siblings>());
      const siblings = ensure(bySubject, task.subject, (): Siblings => ({
        active: [],
        all: [],
        newest: task,
      }));
      siblings.all.push(task);
      if (isActive(task)) siblings.active.push(task);
      if (task.arrival > siblings.newest.arrival) siblings.newest = task;
    }
  }

  /** A task that has none is free of the rules. */
  siblingsOf(task: QueueEntry): Siblings | undefined {
    return task.subject === undefined ? undefined : this.#siblings.get(workOf(task) ?? '')?.get(task.subject);
  }

  /** A task that this one depends on. The newest is named, since it will stay unfinished longest. */
  dependencyOf(task: WaitingTask): Task | undefined {
    const own = this.siblingsOf(task);
    for (const { siblings, cyclic } of own ? this.#dependencies(own) : []) {
      const awaited = cyclic ? siblings.active[0] : siblings.newest;
      if (awaited) return awaited;
    }
    return undefined;
  }

  /** Each waiting task lends its priority to what it waits for, transitively. */
  escalate(): Decision['escalated'] {
    const escalated: Decision['escalated'] = new Map();
    const reached = new Set<Task[]>();
    const lend = (lender: WaitingTask, tasks: Task[]): void => {
      if (tasks.length === 0 || reached.has(tasks)) return;
      reached.add(tasks);
      for (const task of tasks) {
        if (task.priority >= lender.priority || escalated.has(task.name)) continue;
        escalated.set(task.name, { priority: lender.priority, lender: lender.name });
        if (!isActive(task)) passOn(lender, task);
      }
    };
    const passOn = (lender: WaitingTask, through: WaitingTask): void => {
      if (through.isolated) lend(lender, this.#state.active);
      const own = this.siblingsOf(through);
      if (!own) return;
      lend(lender, own.active);
      for (const { siblings, cyclic } of this.#dependencies(own))
        lend(lender, cyclic ? siblings.active : siblings.all);
    };
    // The highest lender goes first, so no set of tasks needs a second visit.
    const lenders = this.#state.waiting.filter((task) => task.subject !== undefined || task.isolated);
    for (const lender of lenders.toSorted((a, b) => b.priority - a.priority || a.arrival - b.arrival))
      passOn(lender, lender);
    return escalated;
  }

  #dependencies(own: Siblings): Dependency[] {
    const { kind = '', subject = '' } = own.newest;
    return (own.dependencies ??= (this.#state.dependencies.get(kind) ?? []).flatMap((dependency) => {
      const siblings = this.#siblings.get(dependency)?.get(subject);
      return siblings ? { siblings, cyclic: this.#reachableFrom(dependency).has(kind) } : [];
    }));
  }

  #reachableFrom(kind: string): Set<string> {
    return ensure(this.#reachable, kind, () => {
      const reachable = new Set([kind]);
      for (const each of reachable)
        for (const next of this.#state.dependencies.get(each) ?? []) reachable.add(next);
      return reachable;
    });
  }
}

function workOf({ kind, addon }: QueueEntry): string | undefined {
  return kind ?? (addon === undefined ? undefined : `/${addon}`);
}

function ensure<Value>(map: Map<string, Value>, key: string, make: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}
