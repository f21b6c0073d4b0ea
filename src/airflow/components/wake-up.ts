// How the API server and the triggerer reach the schedulers; see python/plenum_airflow/wake_up.
import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import type { Service } from '../../kube/objects.ts';
import { childMetadata, ports, selectorOf, serviceHost } from '../names.ts';
import { literal, type PodPart } from '../pod/base.ts';

/** Headless, so that its name gives every scheduler. */
export function wakeUpService(cluster: AirflowCluster): Service {
  return {
    metadata: childMetadata(cluster, 'scheduler', 'scheduler'),
    spec: {
      clusterIP: 'None',
      publishNotReadyAddresses: true,
      selector: selectorOf(cluster, 'scheduler'),
      ports: [{ name: 'wake-up', port: ports.schedulerWakeUp, protocol: 'UDP' }],
    },
  };
}

export const wokenPart: PodPart = {
  container: { ports: [{ name: 'wake-up', containerPort: ports.schedulerWakeUp, protocol: 'UDP' }] },
};

export function wakingPart(cluster: AirflowCluster): PodPart {
  return { container: { env: [literal('PLENUM_SCHEDULERS', serviceHost(cluster, 'scheduler'))] } };
}
