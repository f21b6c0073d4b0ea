import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { labels } from '../../api/labels.ts';
import type { NetworkPolicy, Service } from '../../kube/objects.ts';
import { childMetadata, selectorOf, type ServedComponent } from '../names.ts';

export function serviceFor(
  cluster: AirflowCluster,
  component: ServedComponent,
  ports: Record<string, number>,
): Service {
  return {
    metadata: childMetadata(cluster, component, component),
    spec: {
      selector: selectorOf(cluster, component),
      ports: Object.entries(ports).map(([name, port]) => ({ name, port, targetPort: port })),
    },
  };
}

/** Lets in only the cluster's own pods and the operator. */
export function networkPolicyFor(
  cluster: AirflowCluster,
  component: ServedComponent,
  { port, operatorNamespace }: { port: number; operatorNamespace: string },
): NetworkPolicy {
  const ownPods = { podSelector: { matchLabels: { [labels.cluster]: cluster.metadata.name } } };
  const operator = {
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': operatorNamespace } },
    podSelector: { matchLabels: { [labels.name]: 'plenum', [labels.component]: 'operator' } },
  };
  return {
    metadata: childMetadata(cluster, component, component),
    spec: {
      podSelector: { matchLabels: selectorOf(cluster, component) },
      policyTypes: ['Ingress'],
      ingress: [{ from: [ownPods, operator], ports: [{ port, protocol: 'TCP' }] }],
    },
  };
}
