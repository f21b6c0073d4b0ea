import { timestamp } from '../../kube/clock.ts';
import type { PolicyRule } from '../../kube/objects.ts';
import { hasFinished, isServing } from '../../kube/pod-state.ts';
import { services } from '../../kube/resources.ts';
import { applyDisruptionBudget } from '../children/disruption-budget.ts';
import { applyBroker, applyWorkers } from '../executors/celery/executor.ts';
import { applyKubernetesExecutor, kubernetesSchedulerRules } from '../executors/kubernetes/executor.ts';
import { applyServiceAccount, coreRule } from '../children/service-account.ts';
import { airflowComponents, childMetadata, componentKeys, ports, type ComponentKey } from '../names.ts';
import { serviceFor } from '../children/service.ts';
import { done, type StepOutcome } from '../engine/outcome.ts';
import type { StepContext } from '../engine/context.ts';
import { shortenGracePeriod, leavingCelery, pauseStage, type DrainState } from '../lifecycle/drain.ts';
import { podInputs, type PodInputs } from '../pod/airflow-pod.ts';
import type { AirflowImage, PodPart } from '../pod/base.ts';
import { componentPod } from './pods.ts';
import { triggererRules } from '../executors/rights.ts';
import { unfinishedRollout, type Rollout } from '../children/rollout.ts';
import { applyDeployment, finishPod } from '../children/workload.ts';

/** Runs Airflow's four components and its executor. Its value says whether an API server answers. */
export async function components(
  step: StepContext,
  { image, logs }: { image: AirflowImage; logs: PodPart },
): Promise<StepOutcome<boolean>> {
  const { cluster, controller } = step;
  const inputs = { ...podInputs(step, image), logs };
  const pausedAt = cluster.spec.pause
    ? (cluster.status?.pausedAt ?? timestamp(controller.clock.now()))
    : undefined;
  const drain = pausedAt ? pauseStage(step, Date.parse(pausedAt)) : leavingCelery(step);

  await Promise.all([
    ...(drain?.overdue ?? []).map((pod) => shortenGracePeriod(controller, pod)),
    step.apply(
      services,
      serviceFor(cluster, 'api-server', { http: ports.apiServer, public: ports.publicApiServer }),
    ),
  ]);
  const rollouts = [
    ...(await applyExecutor(step, inputs, drain)),
    ...(await Promise.all(componentKeys.map((key) => applyComponent(step, inputs, key, drain)))),
  ];

  // The runner prunes a step once it is done, and this one waits for as long as the pause lasts.
  if (drain?.stopped) await step.prune();

  const unfinished = rollouts.flatMap((rollout) => rollout.unfinished ?? []);
  const outcome =
    drain?.outcome ??
    unfinished.find(({ reason }) => reason !== 'Starting') ??
    unfinished[0] ??
    done('ComponentsReady', 'Airflow’s components are up.');
  return {
    ...outcome,
    requeueAfterMs: Math.min(
      ...[outcome, ...rollouts].map(({ requeueAfterMs }) => requeueAfterMs ?? Infinity),
    ),
    value: step.pods('api-server').some(isServing),
    status: { pausedAt },
  };
}

async function applyExecutor(step: StepContext, inputs: PodInputs, drain?: DrainState): Promise<Rollout[]> {
  const celery = step.cluster.spec.executor?.celery;
  // After a switch to Celery, task pods finish by themselves, and need their account until then.
  if (!celery || !step.pods('task').every(hasFinished)) await applyKubernetesExecutor(step, inputs);
  const broker = celery ? [await applyBroker(step, { stopped: drain?.stops('broker') ?? false })] : [];
  // Removed rather than scaled to nothing, which an autoscaler would undo.
  const groups = celery && !drain?.stops('workers') ? celery.workerGroups : {};
  return [...broker, ...(await applyWorkers(step, inputs, groups))];
}

async function applyComponent(
  step: StepContext,
  inputs: PodInputs,
  key: ComponentKey,
  drain?: DrainState,
): Promise<Rollout> {
  const { cluster } = step;
  const component = airflowComponents[key];
  await applyServiceAccount(step, childMetadata(cluster, component, component), {
    annotations: cluster.spec.serviceAccountAnnotations?.[key],
    rules: rulesFor(step, key),
  });
  const deployment = await applyDeployment(step, component, {
    template: await finishPod(step, componentPod(inputs, key)),
    replicas: drain?.stops(key) ? 0 : cluster.spec.components[key].replicas,
  });
  const pods = step.pods(component);
  return {
    unfinished: unfinishedRollout(deployment, pods, `the ${component}`),
    requeueAfterMs: await applyDisruptionBudget(step, deployment, pods),
  };
}

function rulesFor({ cluster }: StepContext, key: ComponentKey): PolicyRule[] {
  if (key === 'triggerer') return triggererRules;
  if (key === 'dagProcessor' || cluster.spec.executor?.celery) return [];
  return key === 'scheduler'
    ? kubernetesSchedulerRules(cluster)
    : [coreRule('pods', 'list'), coreRule('pods/log', 'get')];
}
