import type { PodPart } from './base.ts';

/** Keeps replicas on different nodes where there is room. It never keeps one from starting, so a drain can always finish. */
export function spreadOverNodes(matchLabels: Record<string, string>): PodPart {
  const overNodes = {
    topologyKey: 'kubernetes.io/hostname',
    maxSkew: 1,
    whenUnsatisfiable: 'ScheduleAnyway',
    labelSelector: { matchLabels },
    // Otherwise the pods that a rollout is about to remove would count.
    matchLabelKeys: ['pod-template-hash'],
  };
  return { spec: { topologySpreadConstraints: [overNodes] } };
}
