import { keyOf, type Deployment, type PodSpec, type PodTemplate } from '../../kube/objects.ts';
import { hasFinished } from '../../kube/pod-state.ts';
import { configMaps, cronJobs, deployments, jobs } from '../../kube/resources.ts';
import { jobState } from '../children/job.ts';
import type { StepContext } from '../engine/context.ts';
import { childName, labelsOf } from '../names.ts';
import { pythonConfigMapName, pythonVolumeName } from '../pod/python-package.ts';

/** Applies this release's `plenum_airflow`, and keeps earlier ones from being pruned while a pod may still mount them. */
export async function applyPythonPackage(step: StepContext): Promise<void> {
  const { cluster, controller } = step;
  const { children, pythonPackage } = controller;
  await step.apply(configMaps, {
    metadata: { name: pythonConfigMapName(cluster, pythonPackage), labels: labelsOf(cluster, 'config') },
    immutable: true,
    data: pythonPackage.data,
  });

  // Until a rollout ends, the old ReplicaSet may replace a pod of its own.
  const rollingOut = children.of(cluster, deployments).some(isRollingOut);
  const mounted = podSpecsOf(step).map(
    (spec) => spec?.volumes?.find(({ name }) => name === pythonVolumeName)?.configMap?.name,
  );
  for (const { name } of children.of(cluster, configMaps).map(({ metadata }) => metadata)) {
    const isPackage = name.startsWith(childName(cluster, 'python'));
    if (isPackage && (rollingOut || mounted.includes(name))) step.keep(configMaps, name);
  }
}

function isRollingOut({ metadata, spec, status = {} }: Deployment): boolean {
  const { observedGeneration, updatedReplicas = 0 } = status;
  return observedGeneration !== metadata.generation || updatedReplicas < (spec?.replicas ?? 0);
}

/** Of the pods that run, and of all templates that a pod may yet be made from. */
function podSpecsOf(step: StepContext): (PodSpec | undefined)[] {
  const { cluster, controller } = step;
  const { children, pods } = controller;
  const schedules = children.of(cluster, cronJobs);
  const runningJobs = [cluster, ...schedules]
    .flatMap((owner) => children.of(owner, jobs))
    .filter((job) => jobState(job) === 'running');
  const taskTemplate = step.child(configMaps, childName(cluster, 'task-template'))?.data?.['pod.json'];
  return [
    ...pods.indexed(keyOf(cluster.metadata)).filter((pod) => !hasFinished(pod)),
    ...[...children.of(cluster, deployments), ...runningJobs].map(({ spec }) => spec?.template),
    ...schedules.map(({ spec }) => spec?.jobTemplate.spec?.template),
    taskTemplate ? (JSON.parse(taskTemplate) as PodTemplate) : undefined,
  ].map((pod) => pod?.spec);
}
