import { findCondition } from '../../kube/conditions.ts';
import type { Deployment, Pod, StatefulSet } from '../../kube/objects.ts';
import { hasFinished } from '../../kube/pod-state.ts';
import { podProblem } from '../../kube/pod-problem.ts';
import { stalled, waiting, type StepOutcome } from '../engine/outcome.ts';

/** The kubelet keeps trying these, but they seldom pass without a person. */
const pullFailures = new Set(['InvalidImageName', 'ErrImageNeverPull', 'ImagePullBackOff', 'ErrImagePull']);

/** Where one workload stands. */
export interface Rollout {
  unfinished: StepOutcome | undefined;
  requeueAfterMs?: number;
}

/** What keeps a workload from running its latest template in full, or nothing. */
export function unfinishedRollout(
  workload: Deployment | StatefulSet,
  pods: Pod[],
  what: string,
): StepOutcome | undefined {
  const { metadata, spec, status } = workload;
  const wanted = spec?.replicas ?? 1;
  const counts = [status?.replicas, status?.updatedReplicas, status?.readyReplicas];
  if (status?.observedGeneration === metadata.generation && counts.every((count = 0) => count === wanted))
    return undefined;

  const refusal = findCondition(workload, 'ReplicaFailure');
  if (refusal?.status === 'True')
    return stalled('PodRefused', `Kubernetes refuses the pods of ${what}: ${refusal.message ?? ''}`);
  const alive = pods.filter((pod) => !hasFinished(pod));
  return podsProblem(alive) ?? waiting('Starting', `Waiting for ${what} to be ready.`);
}

export function podsProblem(pods: Pod[]): StepOutcome | undefined {
  const trouble = pods
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .map(podProblem)
    .find(Boolean);
  if (!trouble) return undefined;
  return pullFailures.has(trouble.reason)
    ? stalled('ImagePullFailed', `${trouble.message} Check the image's name and imagePullSecrets.`)
    : waiting(trouble.reason, trouble.message);
}
