import { timestamp } from '../../kube/clock.ts';
import type { PolicyRule } from '../../kube/objects.ts';
import { hasFinished, isServing } from '../../kube/pod-state.ts';
import { services } from '../../kube/resources.ts';
import { applyBudget } from '../disruption-budget.ts';
import { applyBroker, applyWorkers } from '../executors/celery.ts';
import { applyKubernetesExecutor, kubernetesSchedulerRules } from '../executors/kubernetes.ts';
import { applyIdentity, coreRule } from '../identity.ts';
import { airflowComponents, childMetadata, componentKeys, ports, type ComponentKey } from '../names.ts';
import { serviceFor } from '../network.ts';
import { done, type Outcome } from '../outcome.ts';
import type { Pass } from '../pass.ts';
import { cutShort, leavingCelery, pauseStage, type Standstill } from '../pause.ts';
import type { PodInputs } from '../pods/airflow-pod.ts';
import type { AirflowImage, PodPart } from '../pods/base.ts';
import { componentPod } from '../pods/components.ts';
import { triggererRules } from '../rights.ts';
import { unfinishedRollout, type Rollout } from '../rollout.ts';
import { applyDeployment, finishPod } from '../workload.ts';

/** Runs Airflow's four components and its executor. Its value says whether an API server answers. */
export async function components(
  pass: Pass,
  { image, logs }: { image: AirflowImage; logs: PodPart },
): Promise<Outcome<boolean>> {
  const { cluster, world } = pass;
  const inputs = { cluster, settings: world.settings, image, logs };
  const pausedAt = cluster.spec.pause
    ? (cluster.status?.pausedAt ?? timestamp(world.clock.now()))
    : undefined;
  const standstill = pausedAt ? pauseStage(pass, Date.parse(pausedAt)) : leavingCelery(pass);

  await Promise.all([
    ...(standstill?.overdue ?? []).map((pod) => cutShort(world, pod)),
    pass.apply(
      services,
      serviceFor(cluster, 'api-server', { http: ports.apiServer, public: ports.publicApiServer }),
    ),
  ]);
  const rollouts = [
    ...(await applyExecutor(pass, inputs, standstill)),
    ...(await Promise.all(componentKeys.map((key) => applyComponent(pass, inputs, key, standstill)))),
  ];

  // The runner prunes a step once it is done, and this one waits for as long as the pause lasts.
  if (standstill?.stopped) await pass.prune();

  const unfinished = rollouts.flatMap((rollout) => rollout.unfinished ?? []);
  const outcome =
    standstill?.outcome ??
    unfinished.find(({ reason }) => reason !== 'Starting') ??
    unfinished[0] ??
    done('ComponentsReady', 'Airflow’s components are up.');
  return {
    ...outcome,
    requeueAfterMs: Math.min(
      ...[outcome, ...rollouts].map(({ requeueAfterMs }) => requeueAfterMs ?? Infinity),
    ),
    value: pass.pods('api-server').some(isServing),
    status: { pausedAt },
  };
}

async function applyExecutor(pass: Pass, inputs: PodInputs, standstill?: Standstill): Promise<Rollout[]> {
  const celery = pass.cluster.spec.executor?.celery;
  // After a switch to Celery, task pods finish by themselves, and need their account until then.
  if (!celery || !pass.pods('task').every(hasFinished)) await applyKubernetesExecutor(pass, inputs);
  const broker = celery ? [await applyBroker(pass, { stopped: standstill?.stops('broker') ?? false })] : [];
  // Removed rather than scaled to nothing, which an autoscaler would undo.
  const groups = celery && !standstill?.stops('workers') ? celery.workerGroups : {};
  return [...broker, ...(await applyWorkers(pass, inputs, groups))];
}

async function applyComponent(
  pass: Pass,
  inputs: PodInputs,
  key: ComponentKey,
  standstill?: Standstill,
): Promise<Rollout> {
  const { cluster } = pass;
  const component = airflowComponents[key];
  await applyIdentity(pass, childMetadata(cluster, component, component), {
    annotations: cluster.spec.serviceAccountAnnotations?.[key],
    rules: rulesFor(pass, key),
  });
  const deployment = await applyDeployment(pass, component, {
    template: await finishPod(pass, componentPod(inputs, key)),
    replicas: standstill?.stops(key) ? 0 : cluster.spec.components[key].replicas,
  });
  const pods = pass.pods(component);
  return {
    unfinished: unfinishedRollout(deployment, pods, `the ${component}`),
    requeueAfterMs: await applyBudget(pass, deployment, pods),
  };
}

function rulesFor({ cluster }: Pass, key: ComponentKey): PolicyRule[] {
  if (key === 'triggerer') return triggererRules;
  if (key === 'dagProcessor' || cluster.spec.executor?.celery) return [];
  return key === 'scheduler'
    ? kubernetesSchedulerRules(cluster)
    : [coreRule('pods', 'list'), coreRule('pods/log', 'get')];
}
