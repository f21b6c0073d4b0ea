import type { AirflowCluster } from '../../../api/airflow/cluster.ts';
import { defaultQueue, queuesOf } from '../../../api/airflow/executor.ts';
import { labels } from '../../../api/labels.ts';
import type { PodTemplate } from '../../../kube/objects.ts';
import { childName } from '../../names.ts';
import { airflowPod, type PodInputs } from '../../pod/airflow-pod.ts';
import { fromSecret, literal, podIdentityEnv, type PodPart } from '../../pod/base.ts';
import { configEnv } from '../../pod/env.ts';
import { queueAccess } from '../../pod/queue-access.ts';
import { xcomSidecar } from '../task-access.ts';

export const safeToEvict = 'cluster-autoscaler.kubernetes.io/safe-to-evict';
export const doNotDisrupt = 'karpenter.sh/do-not-disrupt';

const notToBeEvicted = { [safeToEvict]: 'false', [doNotDisrupt]: 'true' };

/** A pod that is reused runs as many tasks as a Celery worker, and so has a worker's default resources. */
export function taskPod(inputs: PodInputs, queue: string, { reused = false } = {}): PodTemplate {
  const { cluster, settings, logs, publicUrl } = inputs;
  const pod = airflowPod(inputs, {
    role: 'task',
    defaultResources: settings.resources[reused ? 'worker' : 'task'],
    workload: cluster.spec.executor?.kubernetes,
    refinement: queue === defaultQueue ? undefined : queuesOf(cluster).get(queue),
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
  const own = {
    ...(queue !== defaultQueue && { [labels.queue]: queue }),
    ...(reused && { [labels.reused]: 'true' }),
  };
  return { ...pod, metadata: { ...pod.metadata, annotations, labels: { ...pod.metadata?.labels, ...own } } };
}

/** What the scheduler needs in order to start task pods. */
export function kubernetesSchedulerPart(cluster: AirflowCluster): PodPart {
  const env = [
    literal('PLENUM_TASK_TEMPLATE', childName(cluster, 'task-template')),
    fromSecret('PLENUM_HANDOVER_KEY', childName(cluster, 'keys'), 'handover-key'),
    ...podIdentityEnv,
    // In a rollout the new scheduler starts before the old one stops. By default it would adopt its tasks 5 minutes later.
    ...configEnv({ scheduler: { orphaned_tasks_check_interval: 15 } }),
  ];
  return { container: { env } };
}
