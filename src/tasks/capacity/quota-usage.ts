import type { ResourceQuota } from '../../kube/objects.ts';
import type { Amounts, QuotaLine } from '../scheduling/model.ts';
import { amountOf, enforcedLimit } from './needs.ts';

/** A quota's status may go on counting a pod for this long after it has ended. */
const quotaLagMs = 10_000;

/**
 * Reads a namespace's quotas. Use beyond our own pods is either someone else's or one of ours that has just
 * ended, so a rise is believed only once it has lasted.
 */
export class QuotaUsage {
  #others = new Map<string, { amount: number; risenAt?: number }>();

  read(
    quotas: ResourceQuota[],
    own: Amounts,
    now: number,
  ): { lines: Map<string, QuotaLine>; reviewAt: number } {
    const lines = new Map<string, QuotaLine>();
    const before = this.#others;
    this.#others = new Map();
    let reviewAt = Infinity;
    for (const quota of quotas) {
      const { metadata, spec, status } = quota;
      for (const [resource, limit] of Object.entries(spec?.hard ?? {})) {
        const key = `${metadata.name}/${resource}`;
        const hard = amountOf(resource, limit);
        const used = Math.max(amountOf(resource, status?.used?.[resource]), own[key] ?? 0);
        const seen = used - (own[key] ?? 0);
        const { amount = seen, risenAt = now } = before.get(key) ?? {};
        const unconfirmed = seen > amount && now < risenAt + quotaLagMs;
        if (unconfirmed) reviewAt = Math.min(reviewAt, risenAt + quotaLagMs);
        this.#others.set(key, unconfirmed ? { amount, risenAt } : { amount: seen });
        lines.set(key, {
          hard,
          free: enforcedLimit(quota, resource) - used,
          others: unconfirmed ? amount : seen,
        });
      }
    }
    return { lines, reviewAt };
  }
}
