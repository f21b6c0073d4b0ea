import type { TaskReason } from '../reasons.ts';
import { plus, type ActiveTask, type Amounts, type QueueState, type Wait } from './model.ts';

/** The quota, as one pass hands it out in order. */
export class QuotaBudget {
  readonly #lines: QueueState['quota'];
  readonly #free: Record<string, number> = {};
  /** Lines on which an earlier task waits. Nobody may overtake it there. */
  readonly #closed = new Map<string, Wait>();
  /** What will be free once stopping pods are gone and the quota's status has caught up. */
  readonly #settled: Record<string, number> = {};

  constructor({ quota, active }: QueueState) {
    this.#lines = quota;
    const held = active.reduce<Amounts>(
      (sum, task) => (task.stopping ? sum : plus(sum, task.needs.quota)),
      {},
    );
    for (const [key, { hard, free, others }] of quota) {
      this.#free[key] = free;
      this.#settled[key] = hard - others - (held[key] ?? 0);
    }
  }

  get settled(): Amounts {
    return this.#settled;
  }

  /** Why it wouldn't fit even if this queue ran nothing else. Such a task holds nobody up. */
  neverFits(wanted: Amounts): Wait | undefined {
    for (const key in wanted) {
      const amount = wanted[key] ?? 0;
      const { hard = Infinity, others = 0 } = this.#lines.get(key) ?? {};
      if (amount > hard) {
        return blocked(
          'ExceedsQuota',
          `It needs more ${describe(key)} allows in all. Ask for less, or raise the quota.`,
        );
      }
      if (amount > hard - others) {
        return blocked(
          'QuotaHeldByOthers',
          `It needs more ${describe(key)} has left beside pods that are not tasks. It starts when they end, or when the quota is raised.`,
        );
      }
    }
    return undefined;
  }

  /** Why it must wait, if it would overtake an earlier task. */
  behindOthers(wanted: Amounts): Wait | undefined {
    for (const key in wanted) if (this.#closed.has(key)) return this.#closed.get(key);
    return undefined;
  }

  /** Sets the room aside even if there is too little, and then says why it must wait. */
  take(wanted: Amounts): Wait | undefined {
    for (const key in wanted) {
      const amount = wanted[key] ?? 0;
      const left = (this.#free[key] ?? Infinity) - amount;
      this.#free[key] = left;
      this.#settled[key] = (this.#settled[key] ?? Infinity) - amount;
      if (left < 0) this.#closed.set(key, quotaFull(key));
    }
    return this.behindOthers(wanted);
  }

  /** Counts on an evicted task's room. */
  expect({ needs }: ActiveTask): void {
    Object.assign(this.#settled, plus(this.#settled, needs.quota));
  }
}

function quotaFull(line: string): Wait {
  const [quota] = line.split('/');
  return blocked(
    'QuotaFull',
    `The ResourceQuota "${quota}" has no room for it yet. It starts when the tasks ahead of it have made room.`,
  );
}

function blocked(reason: TaskReason, message: string): Wait {
  return { state: 'QuotaBlocked', reason, message };
}

function describe(line: string): string {
  const slash = line.indexOf('/');
  return `${line.slice(slash + 1)} than the ResourceQuota "${line.slice(0, slash)}"`;
}
