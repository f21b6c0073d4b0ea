import type { AirflowCluster } from '../../../api/airflow/cluster.ts';
import type { PodTemplate } from '../../../kube/objects.ts';
import { childName } from '../../names.ts';
import { airflowPod, type PodInputs } from '../../pod/airflow-pod.ts';
import { fromSecret, literal, type PodPart } from '../../pod/base.ts';
import { configEnv } from '../../pod/env.ts';
import { queueAccess } from '../../pod/queue-access.ts';
import { xcomSidecar } from '../task-access.ts';

export const safeToEvict = 'cluster-autoscaler.kubernetes.io/safe-to-evict';
export const doNotDisrupt = 'karpenter.sh/do-not-disrupt';

const notToBeEvicted = { [safeToEvict]: 'false', [doNotDisrupt]: 'true' };

export function taskPod(inputs: PodInputs): PodTemplate {
  const { cluster, settings, logs, publicUrl } = inputs;
  const pod = airflowPod(inputs, {
    role: 'task',
    defaultResources: settings.resources.task,
    workload: cluster.spec.executor?.kubernetes,
    parts: [
      { spec: { serviceAccountName: childName(cluster, 'task'), restartPolicy: 'Never' } },
      publicUrl ? { container: { env: configEnv({ api: { base_url: publicUrl } }) } } : undefined,
      // Only warm pods read this. It is in the task template so that a new key changes the revision and replaces them.
      {
        container: {
          env: [fromSecret('PLENUM_HANDOVER_PUBLIC_KEY', childName(cluster, 'keys'), 'handover-public-key')],
        },
      },
      logs,
      queueAccess(cluster, settings),
      xcomSidecar(inputs),
    ],
  });
  const annotations = { ...notToBeEvicted, ...pod.metadata?.annotations };
  return { ...pod, metadata: { ...pod.metadata, annotations } };
}

/** What the scheduler needs in order to start task pods. */
export function kubernetesSchedulerPart(cluster: AirflowCluster): PodPart {
  const env = [
    literal('PLENUM_TASK_TEMPLATE', childName(cluster, 'task-template')),
    fromSecret('PLENUM_HANDOVER_KEY', childName(cluster, 'keys'), 'handover-key'),
    // In a rollout the new scheduler starts before the old one stops. By default it would adopt its tasks 5 minutes later.
    ...configEnv({ scheduler: { orphaned_tasks_check_interval: 15 } }),
  ];
  return { container: { env } };
}
