import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import type { PolicyRule } from '../../kube/objects.ts';
import { coreRule, taskRule } from '../children/service-account.ts';
import { childName, type ComponentKey } from '../names.ts';

/** What a task's code may do, in a pod of its own or on a Celery worker: TaskOperator's and KubernetesPodOperator's calls. */
export const taskRules: PolicyRule[] = [
  taskRule('create', 'get', 'list', 'watch', 'patch'),
  coreRule('pods', 'create', 'get', 'list', 'patch', 'delete'),
  coreRule('pods/log', 'get'),
  coreRule('events', 'list'),
];

export type ComponentRules = Partial<Record<ComponentKey, PolicyRule[]>>;

/** The scheduler runs task pods, and the API server reads their logs. */
export function kubernetesExecutorRules(cluster: AirflowCluster): ComponentRules {
  return {
    scheduler: [
      coreRule('pods', 'create', 'get', 'list', 'watch', 'patch', 'delete'),
      coreRule('events', 'create'),
      { ...coreRule('configmaps', 'get'), resourceNames: [childName(cluster, 'task-template')] },
    ],
    apiServer: [coreRule('pods', 'list'), coreRule('pods/log', 'get')],
  };
}
