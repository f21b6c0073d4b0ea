import { findCondition } from './conditions.ts';
import type { Pod } from './objects.ts';

export type ContainerStatus = NonNullable<NonNullable<Pod['status']>['containerStatuses']>[number];

export function hasFinished({ status }: Pod): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}

export function isServing(pod: Pod): boolean {
  return !pod.metadata.deletionTimestamp && findCondition(pod, 'Ready')?.status === 'True';
}

export function containerStatuses({ status }: Pod): ContainerStatus[] {
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
}
