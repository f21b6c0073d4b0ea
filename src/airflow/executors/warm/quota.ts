import type { Task } from '../../../api/tasks/task.ts';
import type { Event, LimitRange, PodSpec, ResourceQuota } from '../../../kube/objects.ts';
import { amountOf, enforcedLimit, needsOf } from '../../../tasks/capacity/needs.ts';
import { taskReasons } from '../../../tasks/reasons.ts';

const shortestYieldMs = 60_000;
/** Kubernetes' controllers wait at most 1,000 s between tries. */
const longestYieldMs = 20 * 60_000;

/** How many more pods like this one the quotas have room for. */
export function roomFor(spec: PodSpec, quotas: ResourceQuota[], limitRanges: LimitRange[]): number {
  const needs = needsOf(spec, quotas, limitRanges).quota;
  const counts = quotas.flatMap((quota) =>
    Object.keys(quota.spec?.hard ?? {}).map((resource) => {
      const need = needs[`${quota.metadata.name}/${resource}`];
      const free = enforcedLimit(quota, resource) - amountOf(resource, quota.status?.used?.[resource]);
      return need ? Math.floor(free / need) : Infinity;
    }),
  );
  return Math.min(...counts);
}

export function waitsForQuota(task: Task | undefined): boolean {
  return task?.status?.state === 'QuotaBlocked' && task.status.reason !== taskReasons.ExceedsQuota.name;
}

/**
 * Until when to leave the quota free for the controller behind this FailedCreate Event. Controllers double their
 * backoff, so the next try comes after about as long as they have been trying.
 */
export function yieldUntil({ message, metadata, firstTimestamp, lastTimestamp }: Event): number {
  if (!/pods "[^"]*" is forbidden: exceeded quota/.test(message ?? '')) return 0;
  const last = Date.parse(lastTimestamp ?? metadata.creationTimestamp ?? '');
  const triedMs = firstTimestamp ? last - Date.parse(firstTimestamp) : 0;
  return last + Math.min(Math.max(2 * triedMs, shortestYieldMs), longestYieldMs);
}
