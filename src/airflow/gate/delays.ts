// Why a check makes no progress. None of these holds the cluster back, and none lets a revision through.
import { componentOf } from '../../api/labels.ts';
import { isServing } from '../../kube/pod-state.ts';
import { deployments } from '../../kube/resources.ts';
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

const runsDagCode = new Set(['scheduler', 'dag-processor', 'triggerer', 'worker']);

/** A revision that passes with new packages or plugins must not meet pods that lack them. */
export function unsettledAirflow(step: StepContext): StepOutcome | undefined {
  const { cluster, controller } = step;
  if (cluster.spec.pause) return deferred('The check waits until the cluster is resumed.');
  const rolling = controller.children
    .of(cluster, deployments)
    .filter((deployment) => runsDagCode.has(componentOf(deployment)))
    .find(
      ({ metadata, status = {} }) =>
        status.observedGeneration !== metadata.generation || status.updatedReplicas !== status.replicas,
    );
  if (rolling) return deferred(`It waits until the pods of the ${componentOf(rolling)} have been replaced.`);
  if (step.pods('api-server').some(isServing)) return undefined;
  return deferred('The check waits for the API server, which has the variables and connections.');
}
