import type { Task } from '../../src/api/tasks/task.ts';
import type { ObjectMeta } from '../../src/api/kind.ts';

const ownersLabel = /^([^/]*\.)?(plenum\.dev|app\.kubernetes\.io)\//;

/** A copy of the task to submit again. It belongs to the user, whatever owned the original. */
export function resubmission({ metadata, spec }: Task): {
  metadata: Partial<ObjectMeta> & { generateName: string };
  spec: object;
} {
  const { hold, cancel, ttl, ...work } = spec;
  const labels = Object.entries(metadata.labels ?? {}).filter(([key]) => !ownersLabel.test(key));
  const stem = metadata.name.replace(/-again-[a-z\d]{5}$/, '').slice(0, 51);
  return {
    metadata: { generateName: `${stem.replace(/[-.]+$/, '')}-again-`, labels: Object.fromEntries(labels) },
    // An owned task has no TTL, because it is deleted with its owner. The copy needs the default one.
    spec: metadata.ownerReferences?.length ? work : { ...work, ttl },
  };
}
