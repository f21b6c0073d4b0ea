import type { Pod } from '../../../kube/objects.ts';
import { hasFinished, isServing } from '../../../kube/pod-state.ts';
import { revisionLabel } from './pool-files.ts';

export interface PoolState {
  /** All that are labelled `warm`. */
  pods: Pod[];
  wanted: number;
  revision: string | undefined;
  /** How many more the quotas have room for. */
  room: number;
}

export interface PoolPlan {
  remove: Pod[];
  add: number;
  /** Those of `remove` that ended by themselves. */
  crashed: Pod[];
}

/** Always leaves quota for one more pod, because a KubernetesPodOperator fails rather than waits if there is none. */
export function planPool({ pods, wanted, revision, room }: PoolState): PoolPlan {
  const present = pods.filter(({ metadata }) => !metadata.deletionTimestamp);
  const current = present.filter(({ metadata }) => metadata.labels?.[revisionLabel] === revision);
  const usable = current.filter((pod) => !hasFinished(pod)).toSorted(warmestFirst);
  const holdingRoom = pods.filter((pod) => !hasFinished(pod)).length;
  const kept = usable.slice(0, Math.max(0, Math.min(wanted, holdingRoom + room - 1)));
  return {
    remove: present.filter((pod) => !kept.includes(pod)),
    add: Math.max(0, Math.min(wanted - kept.length, room - 1)),
    crashed: current.filter(hasFinished),
  };
}

function warmestFirst(a: Pod, b: Pod): number {
  const createdAt = ({ metadata }: Pod): number => Date.parse(metadata.creationTimestamp ?? '');
  return Number(isServing(b)) - Number(isServing(a)) || createdAt(a) - createdAt(b);
}
