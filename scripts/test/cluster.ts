// Readies the local cluster for the suites on real pods.
import { describe, type LocalCluster } from '../../src/local/index.ts';
import { kubectl, plenumNamespace } from '../../src/local/local-cluster.ts';
import { run } from '../../src/local/run.ts';
import { packagePath } from '../../src/package-root.ts';

/** Tests put this label on their namespaces and webhooks. */
export const testLabel = 'test.plenum.dev/temporary';
/** The key of the taint and the label that test/exclusive/placement.test.ts puts on the node. */
export const testPool = 'test.plenum.dev/pool';

export async function startCluster(): Promise<void> {
  await run([packagePath('bin/plenum'), 'local', 'up']);
  const cluster = await describe();
  if (!cluster) throw new Error('The local cluster stopped just after it had started.');
  await removeLeftovers(cluster);
}

/** Undoes what a test that was killed could not. */
async function removeLeftovers(cluster: LocalCluster): Promise<void> {
  const list = async (...args: string[]) =>
    (await kubectl(cluster, ['get', ...args, '-o', 'jsonpath={.items[*].metadata.name}']))
      .split(' ')
      .filter(Boolean);

  for (const node of await list('nodes', '-l', testPool)) {
    // Unlike `kubectl taint KEY-`, this succeeds if the taint is absent.
    await kubectl(cluster, ['patch', 'node', node, '--patch={"spec":{"taints":null}}']);
    await kubectl(cluster, ['label', 'node', node, `${testPool}-`]);
  }
  const platform = ['deployment/plenum', 'statefulset/plenum-object-store'];
  await kubectl(cluster, ['-n', plenumNamespace, 'scale', '--replicas=1', ...platform]);
  for (const workload of platform)
    await kubectl(cluster, ['-n', plenumNamespace, 'rollout', 'status', '--timeout=5m', workload]);

  for (const namespace of await list('namespaces', '-l', testLabel))
    await deleteAirflowClusters(cluster, namespace);
  const kinds = 'validatingwebhookconfigurations,namespaces';
  await kubectl(cluster, ['delete', kinds, '-l', testLabel, '--ignore-not-found', '--timeout=5m']);
}

/** Purges them, so that tests leave no buckets behind. */
export async function deleteAirflowClusters(cluster: LocalCluster, namespace: string): Promise<void> {
  const purge = [
    '--type=merge',
    '--patch={"spec":{"deletionProtection":false,"database":{"deletionPolicy":"Purge"}}}',
  ];
  for (const name of (await kubectl(cluster, ['-n', namespace, 'get', 'airflowclusters', '-o', 'name']))
    .split('\n')
    .filter(Boolean))
    await kubectl(cluster, ['-n', namespace, 'patch', name, ...purge]).catch(
      // It was being deleted, and has just gone.
      () => undefined,
    );
  await kubectl(cluster, ['-n', namespace, 'delete', 'airflowclusters', '--all', '--timeout=5m']);
}
