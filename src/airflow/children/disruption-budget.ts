import { findCondition } from '../../kube/conditions.ts';
import type { Deployment, Pod } from '../../kube/objects.ts';
import { hasFinished } from '../../kube/pod-state.ts';
import { disruptionBudgets } from '../../kube/resources.ts';
import type { StepContext } from '../engine/context.ts';

const maxUnreadyMs = 5 * 60_000;

/**
 * Makes a node drain evict a Deployment's pods one at a time. A replacement that can't start would block the drain for
 * good, so the budget is removed once a pod has been unavailable for 5 minutes. Returns the time until then.
 */
export async function applyDisruptionBudget(
  step: StepContext,
  deployment: Deployment,
  pods: Pod[],
): Promise<number> {
  const { name, labels } = deployment.metadata;
  const { replicas = 1, selector } = deployment.spec ?? {};
  const dueInMs = unavailableSince(deployment, pods) + maxUnreadyMs - step.controller.clock.now();
  if (replicas < 2 || dueInMs <= 0) {
    await step.remove(disruptionBudgets, name);
    return Infinity;
  }
  await step.apply(disruptionBudgets, {
    metadata: { name, labels },
    spec: { selector, maxUnavailable: 1, unhealthyPodEvictionPolicy: 'AlwaysAllow' },
  });
  return dueInMs;
}

/** Since when a pod has been unready, or refused; Infinity if none is. */
function unavailableSince(deployment: Deployment, pods: Pod[]): number {
  const unready = pods
    .filter((pod) => !hasFinished(pod) && !pod.metadata.deletionTimestamp)
    .map((pod) => ({ pod, ready: findCondition(pod, 'Ready') }))
    .filter(({ ready }) => ready?.status !== 'True')
    .map(({ pod, ready }) => ready?.lastTransitionTime ?? pod.metadata.creationTimestamp);
  const refusal = findCondition(deployment, 'ReplicaFailure');
  const times = [...unready, refusal?.status === 'True' ? refusal.lastTransitionTime : undefined];
  return Math.min(...times.map((time) => (time ? Date.parse(time) : Infinity)));
}
