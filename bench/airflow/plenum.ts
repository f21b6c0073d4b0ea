import { airflowClusters, type AirflowCluster } from '../../src/api/airflow/cluster.ts';
import { warmPodsWanted } from '../../src/api/airflow/components.ts';
import { componentOf } from '../../src/api/labels.ts';
import { findCondition } from '../../src/kube/conditions.ts';
import { secretValue } from '../../src/kube/objects.ts';
import { isServing } from '../../src/kube/pod-state.ts';
import { pods, secrets } from '../../src/kube/resources.ts';
import { publicUrl } from '../../src/local/git-server.ts';
import { run } from '../../src/local/run.ts';
import { packagePath } from '../../src/package-root.ts';
import type { Bench } from '../benchmark.ts';
import { stopwatch, within } from '../waiting.ts';
import { watched } from '../watched.ts';
import { connect } from './api.ts';
import { runsTask, type System } from './system.ts';

export interface PlenumSystem extends System {
  removeWarmPods(bench: Bench): Promise<void>;
  /** From a patch of the admin's Secret until the operator has logged in with it. */
  timeAdminChange(bench: Bench, patch: object): Promise<number>;
}

const milestones = ['DatabaseReady', 'DAGsSynced', 'MigrationReady', 'ComponentsReady', 'Ready'];

/** A cluster that names its DAGs and nothing else. */
export async function bringUpPlenum(bench: Bench, namespace: string): Promise<PlenumSystem> {
  const { client } = bench;
  const ref = { namespace, name: 'bench' };
  const adminRef = { namespace, name: 'bench-admin' };
  const plenum = (...args: string[]): Promise<string> =>
    run([packagePath('bin/plenum'), ...args, `--kubeconfig=${bench.cluster.kubeconfig}`, '-n', namespace]);
  // In a checkout, the first call may build the CLI.
  await plenum('list');
  const clusters = await watched(bench, airflowClusters, namespace);
  const { cache, until } = await watched(bench, pods, namespace);
  const holds = (type: string) => (): boolean => {
    const cluster = clusters.cache.get(ref);
    const condition = findCondition(cluster, type);
    return condition?.status === 'True' && condition.observedGeneration === cluster?.metadata.generation;
  };

  const elapsed = stopwatch();
  const manifest = { metadata: ref, spec: { dags: { git: { repo: publicUrl(namespace) } } } };
  let wanted = warmPodsWanted(await client.create(airflowClusters, manifest as AirflowCluster));
  await within(bench, 300, ({ signal }) =>
    Promise.all(
      milestones.map(async (type) => {
        await clusters.until(holds(type), signal);
        bench.progress(`  ${type} after ${elapsed().toFixed(1)} s`);
      }),
    ),
  );
  const provisionSeconds = elapsed();
  const password = secretValue(await client.get(secrets, adminRef), 'password') ?? '';

  return {
    namespace,
    api: await connect(bench, { namespace, name: 'bench-api-server' }, { username: 'admin', password }),
    provisionSeconds,
    requestSync: () => plenum('dags', 'sync', ref.name),

    settle: ({ signal }) =>
      until(() => {
        const warm = cache.all().filter((pod) => componentOf(pod) === 'warm');
        return warm.length === wanted && warm.every(isServing) && !cache.all().some(runsTask);
      }, signal),

    async removeWarmPods({ signal }) {
      wanted = 0;
      const spec = { executor: { kubernetes: { warmPods: 0 } } };
      const { generation } = (await client.patch(airflowClusters, ref, { spec })).metadata;
      await clusters.until(
        () => clusters.cache.get(ref)?.metadata.generation === generation && holds('Ready')(),
        signal,
      );
    },

    async timeAdminChange({ signal }, patch) {
      const verified = (): string | undefined => clusters.cache.get(ref)?.status?.completed?.adminLogin;
      const [before, sinceEdit] = [verified(), stopwatch()];
      await client.patch(secrets, adminRef, patch);
      await clusters.until(() => ![before, undefined].includes(verified()), signal);
      return sinceEdit();
    },
  };
}
