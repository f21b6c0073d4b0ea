import { componentOf } from '../../src/api/labels.ts';
import type { Pod } from '../../src/kube/objects.ts';
import { isServing } from '../../src/kube/pod-state.ts';
import { pods } from '../../src/kube/resources.ts';
import { publicUrl } from '../../src/local/git-server.ts';
import { kubectl } from '../../src/local/local-cluster.ts';
import type { Bench } from '../benchmark.ts';
import { poll, stopwatch, within } from '../waiting.ts';
import { watched } from '../watched.ts';
import { connect } from './api.ts';
import { airflowComponents, database, migration } from './stock-manifests.ts';
import { readPodSettings, runsTask, type System } from './system.ts';

export interface StockSystem extends System {
  /** Restarts the scheduler with the one setting that Airflow's own documentation says to raise. */
  tuneBatchSize(bench: Bench): Promise<void>;
}

type Health = Record<string, { status: string; latest_scheduler_heartbeat?: string }>;

const healthPath = '/api/v2/monitor/health';
const is = (component: string) => (pod: Pod) => componentOf(pod) === component;

/** The bare sequence: the database, the migration, then the components, each as soon as the last is done. */
export async function bringUpStock(bench: Bench, namespace: string): Promise<StockSystem> {
  const stock = { ...(await readPodSettings(bench)), namespace, repository: publicUrl(namespace) };
  const create = (items: object[]): Promise<string> =>
    kubectl(
      bench.cluster,
      ['create', '-n', namespace, '--validate=false', '--filename=-'],
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
    );
  const { cache, until } = await watched(bench, pods, namespace);

  const elapsed = stopwatch();
  const reached = (what: string): void => bench.progress(`  ${what} after ${elapsed().toFixed(1)} s`);
  const api = await within(bench, 300, async (limited) => {
    await create(database(stock));
    await until(() => cache.all().some(isServing), limited.signal);
    reached('database');
    await create(migration(stock));
    await until(() => cache.all().some(({ status }) => status?.phase === 'Succeeded'), limited.signal);
    reached('migration');
    await create(airflowComponents(stock));
    await until(() => cache.all().filter(is('api-server')).some(isServing), limited.signal);
    const connected = await connect(bench, { namespace, name: 'api-server' });
    await poll(limited, 250, async () =>
      Object.values(await connected<Health>(limited, 'GET', healthPath)).every(
        ({ status }) => status === 'healthy',
      ),
    );
    return connected;
  });

  return {
    namespace,
    api,
    provisionSeconds: elapsed(),
    settle: ({ signal }) => until(() => !cache.all().some(runsTask), signal),

    /** The UI's "Reparse Dag" button, which also refreshes the file's bundle. */
    async requestSync(limited) {
      type Dags = { dags: { relative_fileloc: string; file_token: string }[] };
      const { dags } = await api<Dags>(limited, 'GET', '/api/v2/dags');
      const token = dags.find((dag) => dag.relative_fileloc === 'changing.py')?.file_token;
      return api(limited, 'PUT', `/api/v2/parseDagFile/${token}`);
    },

    async tuneBatchSize(limited) {
      const old = cache.all().find(is('scheduler'))?.metadata.uid;
      const setting = 'AIRFLOW__KUBERNETES_EXECUTOR__WORKER_PODS_CREATION_BATCH_SIZE=16';
      await kubectl(bench.cluster, ['set', 'env', '-n', namespace, 'deployment/scheduler', setting]);
      await until(() => !cache.all().some(({ metadata }) => metadata.uid === old), limited.signal);
      const stoppedAt = Date.now();
      await poll(limited, 1000, async () => {
        const { scheduler } = await api<Health>(limited, 'GET', healthPath);
        return Date.parse(scheduler?.latest_scheduler_heartbeat ?? '') > stoppedAt;
      });
    },
  };
}
