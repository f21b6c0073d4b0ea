import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import type { PlatformSettings } from '../../api/platform.ts';
import { addonEnv } from '../../api/tasks/addon-pod.ts';
import { apiUrl } from '../../tasks/addon-contract.ts';
import { literal, type PodPart } from './base.ts';

/** The variables that TaskOperator needs: the owner of its Tasks, and the API that serves their stored logs. */
export function queueAccess(cluster: AirflowCluster, settings: PlatformSettings): PodPart {
  const env = [
    literal('PLENUM_CLUSTER_UID', cluster.metadata.uid ?? ''),
    literal(addonEnv.apiUrl, apiUrl(settings.namespace)),
  ];
  return { container: { env } };
}
