import type { PodPart } from './base.ts';

/** Prefers different nodes for replicas. It is not a requirement, so that a node drain can always finish. */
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
