// What a backup holds beside the database. It passes through the Kubernetes API, since it may be too large for a pod's spec.
import type { AirflowCluster } from '../../../api/airflow/cluster.ts';
import { apiVersion } from '../../../api/kind.ts';
import { pathsAnnotation } from '../../../dag-files/folder-config-map.ts';
import type { KubeClient } from '../../../kube/client.ts';
import type { ConfigMap, Ref } from '../../../kube/objects.ts';
import { configMaps, resource } from '../../../kube/resources.ts';
import type { FetchRequest } from '../protocol.ts';

interface SavedFiles extends Pick<ConfigMap, 'data' | 'binaryData'> {
  /** The annotation that maps keys to paths. */
  paths?: string | undefined;
  /** Whether it was to be deleted with the cluster. */
  owned: boolean;
}

export interface ClusterObjects {
  spec: object;
  /** By source. */
  dagFiles: Record<string, SavedFiles>;
}

// Not the kind's own definition, which would bring every schema into this program.
const clusters = resource<AirflowCluster>(apiVersion, 'AirflowCluster', 'airflowclusters');

export async function readClusterObjects(client: KubeClient, ref: Ref): Promise<ClusterObjects> {
  const cluster = await client.get(clusters, ref);
  if (!cluster) throw new Error(`The AirflowCluster ${ref.name} is gone.`);
  const { spec } = cluster;
  const dagFiles: ClusterObjects['dagFiles'] = {};
  for (const { name: source, configMap } of [{ name: 'dags', ...spec.dags }, ...(spec.extraDags ?? [])]) {
    const found = configMap && (await client.get(configMaps, { ...ref, name: configMap.name }));
    if (!found) continue;
    const { data, binaryData, metadata } = found;
    const owned = metadata.ownerReferences?.some(({ name }) =>
      [ref.name, `${ref.name}-retained`].includes(name),
    );
    dagFiles[source] = { data, binaryData, paths: metadata.annotations?.[pathsAnnotation], owned: !!owned };
  }
  return { spec, dagFiles };
}

export async function createMissingDagFiles(
  client: KubeClient,
  { dagFiles: { names, owner, isCopy }, fernetKey: { namespace } }: FetchRequest,
  saved: ClusterObjects['dagFiles'],
): Promise<void> {
  for (const [source, { paths, owned, ...content }] of Object.entries(saved)) {
    const name = names[source];
    if (!name || (await client.get(configMaps, { namespace, name }))) continue;
    const annotations = paths ? { [pathsAnnotation]: paths } : undefined;
    const metadata = { namespace, name, annotations, ownerReferences: owned || isCopy ? [owner] : undefined };
    // Unlike a create, an apply can be granted for one name.
    await client.apply(configMaps, { metadata, ...content });
  }
}
