import { hasStatus } from '../../../kube/errors.ts';
import { controlledBy, type PodTemplate } from '../../../kube/objects.ts';
import { configMaps, pods } from '../../../kube/resources.ts';
import { finishPod } from '../../children/revision.ts';
import type { StepContext } from '../../engine/context.ts';
import { childMetadata, childName } from '../../names.ts';
import type { PodInputs } from '../../pod/airflow-pod.ts';
import { applyTaskAccount } from '../task-access.ts';
import { poolFiles } from '../warm/pool-files.ts';
import { taskPod } from './task-pod.ts';

/** Publishes the pod templates in a ConfigMap: the scheduler creates task pods from it, and the operator warm pods. */
export async function applyKubernetesExecutor(step: StepContext, inputs: PodInputs): Promise<void> {
  const { cluster, controller } = step;
  await applyTaskAccount(step, 'task');

  const { metadata, spec } = await finishPod(step, taskPod(inputs));
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { ...metadata, ownerReferences: [controlledBy(cluster)] },
    spec,
  };
  const template = {
    metadata: childMetadata(cluster, 'task-template', 'config'),
    data: {
      'pod.json': JSON.stringify(pod, null, 2),
      ...poolFiles(cluster, pod, controller.placement.admissionRules()),
    },
  };
  if (step.child(configMaps, template.metadata.name)?.data?.['pod.json'] !== template.data['pod.json']) {
    await dryRun(step, { metadata, spec });
  }
  await step.apply(configMaps, template);
}

/** Otherwise a mistake in the template would show only when the first task fails. A full quota (403) is no mistake. */
async function dryRun({ cluster, controller }: StepContext, { metadata, spec }: PodTemplate): Promise<void> {
  const named = {
    ...metadata,
    namespace: cluster.metadata.namespace,
    name: childName(cluster, 'task-template'),
  };
  await controller.client
    .create(pods, { metadata: named, spec }, { dryRun: true })
    .catch((error: unknown) => {
      if (!hasStatus(error, 403, 409) || error.message.includes('violates PodSecurity')) throw error;
    });
}
