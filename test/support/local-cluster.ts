import { testLabel } from '../../scripts/test/cluster.ts';
import { describe } from '../../src/local/index.ts';
import { connect } from './kubernetes.ts';

/** Labels an object that the next run removes, if this one is killed before it can. */
export const temporary = { [testLabel]: 'true' };

export type LocalKubernetes = Awaited<ReturnType<typeof localCluster>>;

/** The cluster with real pods, which setup-local-cluster.ts has brought up. */
export async function localCluster() {
  const cluster = await describe();
  if (!cluster) throw new Error('The local cluster is not running. Start it with `bin/plenum local up`.');
  const kubernetes = await connect(cluster.kubeconfig);
  return {
    ...cluster,
    ...kubernetes,
    createNamespace: (prefix: string, labels: Record<string, string> = {}) =>
      kubernetes.createNamespace(prefix, { ...temporary, ...labels }),
  };
}
