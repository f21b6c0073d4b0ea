// Why a check makes no progress. None of these holds the cluster back, and none lets a revision through.
import { componentOf } from '../../api/labels.ts';
import { isServing } from '../../kube/pod-state.ts';
import { deployments } from '../../kube/resources.ts';
import { unfinishedRollout } from '../children/rollout.ts';
import type { StepContext } from '../engine/context.ts';
import { nonBlocking, type StepOutcome } from '../engine/outcome.ts';
import { gateReasons } from './reasons.ts';

export const retryMs = 20_000;

export function unavailable(cause: string): StepOutcome {
  const message = `The check can't run, and is tried again. ${cause}`;
  return { ...nonBlocking(gateReasons.CheckUnavailable, message), requeueAfterMs: retryMs };
}

/** For what passes by itself. */
export function deferred(message: string): StepOutcome {
  return { ...nonBlocking(gateReasons.CheckUnavailable, message), expected: true };
}

export const packagesBlocked: StepOutcome = nonBlocking(
  gateReasons.CheckUnavailable,
  'Airflow can’t be given its packages until the cluster’s other conditions are met.',
);

const runsDagCode = ['scheduler', 'dag-processor', 'triggerer', 'worker'] as const;

/** A revision that passes with new packages or plugins must not meet pods that lack them. */
export function unsettledAirflow(step: StepContext): StepOutcome | undefined {
  const { cluster, controller } = step;
  if (cluster.spec.pause) return deferred('The check waits until the cluster is resumed.');
  const replacing = controller.children
    .of(cluster, deployments)
    .filter(
      ({ metadata, status = {} }) =>
        status.observedGeneration !== metadata.generation || status.updatedReplicas !== status.replicas,
    );
  for (const component of runsDagCode) {
    const deployment = replacing.find((each) => componentOf(each) === component);
    if (!deployment) continue;
    const waits = `It waits until the pods of the ${component} have been replaced.`;
    const rollout = unfinishedRollout(deployment, step.pods(component), `the ${component}`);
    return rollout && !rollout.expected ? unavailable(`${waits} ${rollout.message}`) : deferred(waits);
  }
  if (step.pods('api-server').some(isServing)) return undefined;
  return deferred('The check waits for the API server, which has the variables and connections.');
}
