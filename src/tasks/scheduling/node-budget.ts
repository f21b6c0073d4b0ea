import {
  fits,
  minus,
  type ActiveTask,
  type Amounts,
  type Needs,
  type QueueEntry,
  type QueueState,
} from './model.ts';

/** Kubernetes may take this long to try an unschedulable pod again once there is room. */
export const schedulerLagMs = 15_000;

/** The pods that have no node yet, as one pass meets them in order. */
export class NodeBudget {
  readonly #state: QueueState;
  /** Pods that will fit once tasks of this queue end. Smaller pods would take that room bit by bit. */
  readonly #heads: { task: ActiveTask; priority: number }[] = [];
  /** Pods that this queue can't make room for, by shape. They hold up only their like. */
  readonly #unplaceable = new Map<string, number>();
  readonly #backingOff: Set<string>;
  #unscheduled = 0;

  constructor(state: QueueState) {
    this.#state = state;
    this.#backingOff = new Set(
      state.waiting.filter((task) => task.backingOff).map((task) => task.needs.shape),
    );
  }

  /** Counts a pod that Kubernetes has yet to judge. */
  addUnscheduled(): void {
    this.#unscheduled++;
  }

  addHead(task: ActiveTask, priority: number): void {
    this.#heads.push({ task, priority });
    this.#unscheduled++;
  }

  addUnplaceable({ needs: { shape } }: ActiveTask): void {
    this.#unplaceable.set(shape, (this.#unplaceable.get(shape) ?? 0) + 1);
  }

  /** Whether pods of this shape are known to fit nowhere. */
  fitsNoNode({ shape }: Needs): boolean {
    return (
      this.#backingOff.has(shape) || (this.#unplaceable.get(shape) ?? 0) >= this.#state.maxUnscheduledPods
    );
  }

  admits(task: QueueEntry, priority: number): boolean {
    if (this.#unscheduled >= this.#state.maxUnscheduledPods) return false;
    return this.#heads.every(
      (head) =>
        !compete(head.task.needs, task.needs) ||
        (!head.task.hasReservation &&
          priority >= head.priority &&
          fits(head.task.needs.requests, task.needs.requests)),
    );
  }

  /** The first pod in line that wants the same nodes. */
  headBefore({ needs }: ActiveTask): { task: ActiveTask; priority: number } | undefined {
    return this.#heads.find((head) => compete(head.task.needs, needs));
  }

  /** Whether an unschedulable pod is kept off a node by this queue's own pods. */
  isBlockedByOurPods(task: ActiveTask): boolean {
    const { nodes, now, lastReleaseAt } = this.#state;
    const { requests } = task.needs;
    return (task.suitableNodes ?? []).some(
      (node) =>
        fits(requests, nodes.get(node) ?? {}) &&
        (now < lastReleaseAt + schedulerLagMs ||
          !fits(
            requests,
            this.left(node, () => true),
          )),
    );
  }

  /** What a node offers beside those of our pods that `stays` picks. */
  left(node: string, stays: (task: ActiveTask) => boolean): Amounts {
    return this.#state.active
      .filter((task) => task.node === node && stays(task))
      .reduce((room, task) => minus(room, task.needs.requests), this.#state.nodes.get(node) ?? {});
  }
}

function compete(a: Needs, b: Needs): boolean {
  for (const key in a.nodeSelector) {
    if (key in b.nodeSelector && b.nodeSelector[key] !== a.nodeSelector[key]) return false;
  }
  return true;
}
