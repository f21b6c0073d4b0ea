import { airflowClusters, type AirflowCluster } from '../../src/api/airflow/cluster.ts';
import { findCondition } from '../../src/kube/conditions.ts';
import { secretValue } from '../../src/kube/objects.ts';
import { pathOf, pods, secrets } from '../../src/kube/resources.ts';
import { publicUrl } from '../../src/local/git-server.ts';
import { run } from '../../src/local/run.ts';
import { packagePath } from '../../src/package-root.ts';
import type { Bench } from '../benchmark.ts';
import { stopwatch, within } from '../waiting.ts';
import { watched } from '../watched.ts';
import { connect, type AirflowApi } from './api.ts';
import type { PlenumSetup } from './columns.ts';
import { isStopping, type System } from './system.ts';
import { resetPool, settlePool } from './warm-pool.ts';

export interface PlenumSystem extends System {
  product: 'plenum';
  /** Edits the manifest, and waits until the change has rolled out. */
  change(bench: Bench, setup: PlenumSetup): Promise<void>;
  /** From a patch of the admin's Secret until the operator has logged in with it. */
  timeAdminChange(bench: Bench, patch: object): Promise<number>;
}

const milestones = ['DatabaseReady', 'DAGsSynced', 'MigrationReady', 'ComponentsReady', 'Ready'];

const defaultWarmPods = 2;

function poolSize({ executor }: PlenumSetup): number {
  return executor?.celery ? 0 : (executor?.kubernetes?.warmPods ?? defaultWarmPods);
}

/** A cluster that names its DAGs, and its executor and image if those aren't the default. */
export async function bringUpPlenum(
  bench: Bench,
  namespace: string,
  first: PlenumSetup,
  image: string | undefined,
): Promise<PlenumSystem> {
  const { client } = bench;
  const ref = { namespace, name: 'bench' };
  const adminRef = { namespace, name: 'bench-admin' };
  const plenum = (...args: string[]): Promise<string> =>
    run([packagePath('bin/plenum'), ...args, `--kubeconfig=${bench.cluster.kubeconfig}`, '-n', namespace]);
  // In a checkout, the first call may build the CLI.
  await plenum('list');
  const clusters = await watched(bench, airflowClusters, namespace);
  const ownPods = await watched(bench, pods, namespace);
  const holds = (type: string) => (): boolean => {
    const cluster = clusters.cache.get(ref);
    const condition = findCondition(cluster, type);
    return condition?.status === 'True' && condition.observedGeneration === cluster?.metadata.generation;
  };

  const elapsed = stopwatch();
  const spec = { dags: { git: { repo: publicUrl(namespace) } }, executor: first.executor, image };
  await client.create(airflowClusters, { metadata: ref, spec } as AirflowCluster);
  await within(bench, 300, ({ signal }) =>
    Promise.all(
      milestones.map(async (type) => {
        await clusters.until(holds(type), signal);
        bench.progress(`  ${type} after ${elapsed().toFixed(1)} s`);
      }),
    ),
  );
  const provisionSeconds = elapsed();

  async function logIn(): Promise<AirflowApi> {
    const password = secretValue(await client.get(secrets, adminRef), 'password') ?? '';
    return connect(bench, { namespace, name: 'bench-api-server' }, { username: 'admin', password });
  }
  let api = await logIn();
  let setup = first;

  return {
    product: 'plenum',
    namespace,
    api: (...request) => api(...request),
    provisionSeconds,
    requestSync: () => plenum('dags', 'sync', ref.name),
    settle: (limited) => settlePool(limited, ownPods, poolSize(setup)),
    reset: (limited) => resetPool(limited, ownPods, poolSize(setup)),

    async change({ signal }, next) {
      const { metadata } = await client.request<AirflowCluster>({
        method: 'PATCH',
        path: pathOf(airflowClusters, ref),
        // Otherwise a field that the installed release lacks is dropped, and the column measures something else.
        query: { fieldValidation: 'Strict' },
        // A merge would keep the last setup's fields.
        headers: { 'content-type': 'application/json-patch+json' },
        body: [{ op: 'add', path: '/spec/executor', value: next.executor ?? { kubernetes: {} } }],
      });
      setup = next;
      await clusters.until(
        () => clusters.cache.get(ref)?.metadata.generation === metadata.generation && holds('Ready')(),
        signal,
      );
      await ownPods.until(() => !ownPods.cache.all().some(isStopping), signal);
      // The tunnel leads to one pod, which may have been replaced.
      api = await logIn();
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
