import { randomBytes } from 'node:crypto';
import { KubeClient } from '../src/kube/client.ts';
import { kubeconfigConnection } from '../src/kube/connection.ts';
import { namespaces } from '../src/kube/resources.ts';
import { describe, type LocalCluster } from '../src/local/index.ts';
import type { Figure } from './figures.ts';

export interface BenchContext {
  /** Replaces the benchmark's own size, for a quick run. */
  size: number | undefined;
  /** Aborts on a timeout or an interrupt, and when the benchmark is over. */
  signal: AbortSignal;
  progress(text: string): void;
  /** Records partial figures, which are reported if the benchmark ends early. */
  draft(figures: Figure[]): void;
}

export interface Bench extends BenchContext {
  cluster: LocalCluster;
  /** An admin's, on the local cluster. */
  client: KubeClient;
  /** A new namespace, deleted once the benchmark is over, so that tidying up disturbs no measurement. */
  namespace(purpose: string): Promise<string>;
}

export type Benchmark<Given = Bench> = (bench: Given) => AsyncIterable<Figure>;

export function onLocalCluster(benchmark: Benchmark): Benchmark<BenchContext> {
  return async function* (basics) {
    const cluster = await describe();
    if (!cluster) throw new Error('The local cluster is not running. Start it with `bin/plenum local up`.');
    const client = new KubeClient(await kubeconfigConnection({ path: cluster.kubeconfig }));
    const made: string[] = [];
    const namespace = async (purpose: string): Promise<string> => {
      const name = `bench-${purpose}-${randomBytes(3).toString('hex')}`;
      await client.create(namespaces, { metadata: { name } });
      made.push(name);
      return name;
    };
    try {
      yield* benchmark({ ...basics, cluster, client, namespace });
    } finally {
      await Promise.all(made.map((name) => client.delete(namespaces, { name })));
    }
  };
}
