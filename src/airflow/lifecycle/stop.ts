import { labels } from '../../api/labels.ts';
import { deployments } from '../../kube/resources.ts';
import { StepContext } from '../engine/context.ts';
import type { StepOutcome } from '../engine/outcome.ts';
import { airflowComponents, childName, componentKeys } from '../names.ts';
import { drainAll, shortenGracePeriod } from './drain.ts';

/**
 * Drains and stops Airflow before an upgrade. Returns undefined once no pod is left, and until then the outcome to
 * report. It patches the Deployments' replicas, because the old version's pod templates can't be built again.
 */
export async function stopAirflow(step: StepContext, since: number): Promise<StepOutcome | undefined> {
  const { cluster, controller } = step;
  const drain = drainAll(step, since);
  const running = componentKeys
    .filter((key) => drain.stops(key))
    .flatMap((key) => step.child(deployments, childName(cluster, airflowComponents[key])) ?? [])
    .filter(({ spec }) => spec?.replicas !== 0);
  await Promise.all([
    ...running.map(({ metadata }) =>
      controller.client.patch(deployments, metadata, { spec: { replicas: 0 } }),
    ),
    controller.children.prune(cluster, ({ metadata }) => metadata.labels?.[labels.workerGroup] !== undefined),
    ...drain.overdue.map((pod) => shortenGracePeriod(controller, pod)),
  ]);
  return drain.outcome.is === 'paused' ? undefined : drain.outcome;
}
