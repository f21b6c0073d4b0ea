// `plenum_airflow` reaches the stock image as a ConfigMap. It is immutable and named by its digest, because the kubelet
// updates a mounted ConfigMap in place: a pod that is still draining would import half of each release.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { digest } from '../../kube/digest.ts';
import type { Volume } from '../../kube/objects.ts';
import { packagePath } from '../../package-root.ts';
import { childName } from '../names.ts';

export interface PythonPackage {
  digest: string;
  /** The ConfigMap's data. */
  data: Record<string, string>;
  /** Where each key is mounted. */
  items: { key: string; path: string }[];
}

export const pythonVolumeName = 'plenum-python';

export async function readPythonPackage(
  folder = packagePath('python/plenum_airflow'),
): Promise<PythonPackage> {
  const paths = (await readdir(folder, { recursive: true }))
    .filter((path) => path.endsWith('.py'))
    .toSorted();
  // A key can't hold a slash, and a module's name can't hold a dot.
  const items = paths.map((path) => ({ key: path.replaceAll('/', '.'), path }));
  const files = items.map(
    async ({ key, path }) => [key, await readFile(join(folder, path), 'utf8')] as const,
  );
  const data = Object.fromEntries(await Promise.all(files));
  return { digest: digest(data, 10), data, items };
}

export function pythonConfigMapName(cluster: AirflowCluster, pythonPackage: PythonPackage): string {
  return `${childName(cluster, 'python')}-${pythonPackage.digest}`;
}

export function pythonVolume(cluster: AirflowCluster, pythonPackage: PythonPackage): Volume {
  return {
    name: pythonVolumeName,
    configMap: { name: pythonConfigMapName(cluster, pythonPackage), items: pythonPackage.items },
  };
}
