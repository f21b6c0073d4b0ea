import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import type { PolicyRule } from '../../kube/objects.ts';
import { coreRule } from '../children/service-account.ts';
import { childName, type ComponentKey } from '../names.ts';

export type ComponentRules = Partial<Record<ComponentKey, PolicyRule[]>>;

/** The scheduler runs task pods, and keeps the log of one that is killed. The API server reads their live logs. */
export function kubernetesExecutorRules(cluster: AirflowCluster): ComponentRules {
  return {
    scheduler: [
      coreRule('pods', 'create', 'get', 'list', 'watch', 'patch', 'delete'),
      coreRule('pods/log', 'get'),
      coreRule('events', 'create'),
      { ...coreRule('configmaps', 'get'), resourceNames: [childName(cluster, 'task-template')] },
    ],
    apiServer: [coreRule('pods', 'list'), coreRule('pods/log', 'get')],
  };
}
