import { componentOf } from '../../src/api/labels.ts';
import type { Pod, PodSpec } from '../../src/kube/objects.ts';
import { isServing } from '../../src/kube/pod-state.ts';
import { deployments, pods } from '../../src/kube/resources.ts';
import { publicUrl } from '../../src/local/git-server.ts';
import { kubectl } from '../../src/local/local-cluster.ts';
import type { Bench } from '../benchmark.ts';
import { poll, stopwatch, within } from '../waiting.ts';
import { watched } from '../watched.ts';
import { connect } from './api.ts';
import type { StockSetup } from './columns.ts';
import { airflowComponents, database, migration, type Stock } from './stock-manifests.ts';
import { isStopping, readPodSettings, runsTask, type System } from './system.ts';

export interface StockSystem extends System {
  product: 'stock';
  /** Restarts the scheduler with other settings, and adds or removes Celery's worker and broker. */
  change(bench: Bench, setup: StockSetup): Promise<void>;
}

type Health = Record<string, { status: string; latest_scheduler_heartbeat?: string }>;

const healthPath = '/api/v2/monitor/health';
const is = (component: string) => (pod: Pod) => componentOf(pod) === component;

const celeryDeployments = ['worker-default', 'broker'];

/** Only the pods that act on a setting get it, so that a change restarts no other. */
function customize({ executor, tuning }: StockSetup, name: string, pod: PodSpec): PodSpec {
  const isScheduler = name === 'scheduler';
  if (!isScheduler && !name.startsWith('worker-')) return pod;
  const variables = { AIRFLOW__CORE__EXECUTOR: executor, ...(isScheduler && tuning) };
  const env = Object.entries(variables).map(([name, value]) => ({ name, value }));
  const containers = pod.containers.map((container) => ({
    ...container,
    env: [...(container.env ?? []), ...env],
    // This scheduler runs the tasks too, for which its memory limit has no room.
    ...(executor === 'LocalExecutor' && { resources: { requests: container.resources?.requests } }),
  }));
  // A worker is stopped only when it has no task.
  return { ...pod, containers, terminationGracePeriodSeconds: 1 };
}

/** The bare sequence: the database, the migration, then the components, each as soon as the last is done. */
export async function bringUpStock(
  bench: Bench,
  namespace: string,
  first: StockSetup,
  image: string | undefined,
): Promise<StockSystem> {
  const settings = await readPodSettings(bench);
  const stockOf = (setup: StockSetup): Stock => ({
    ...settings,
    airflowImage: image ?? settings.airflowImage,
    namespace,
    repository: publicUrl(namespace),
    celery:
      setup.executor === 'CeleryExecutor'
        ? { brokerImage: settings.brokerImage, queues: ['default'] }
        : undefined,
    customize: (name, pod) => customize(setup, name, pod),
  });
  const stock = stockOf(first);
  const apply = (items: object[]): Promise<string> =>
    kubectl(
      bench.cluster,
      ['apply', '--server-side', '-n', namespace, '--validate=false', '--filename=-'],
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
    );
  const { cache, until } = await watched(bench, pods, namespace);

  const elapsed = stopwatch();
  const reached = (what: string): void => bench.progress(`  ${what} after ${elapsed().toFixed(1)} s`);
  const api = await within(bench, 300, async (limited) => {
    await apply(database(stock));
    await until(() => cache.all().some(isServing), limited.signal);
    reached('database');
    await apply(migration(stock));
    await until(() => cache.all().some(({ status }) => status?.phase === 'Succeeded'), limited.signal);
    reached('migration');
    await apply(airflowComponents(stock));
    await until(() => cache.all().filter(is('api-server')).some(isServing), limited.signal);
    const connected = await connect(bench, { namespace, name: 'api-server' });
    await poll(limited, 250, async () =>
      Object.values(await connected<Health>(limited, 'GET', healthPath)).every(
        ({ status }) => status === 'healthy',
      ),
    );
    return connected;
  });

  const settle = ({ signal }: Bench): Promise<void> =>
    until(() => !cache.all().some((pod) => runsTask(pod) || isStopping(pod)), signal);

  return {
    product: 'stock',
    namespace,
    api,
    provisionSeconds: elapsed(),
    settle,
    reset: settle,

    /** The UI's "Reparse Dag" button, which also refreshes the file's bundle. */
    async requestSync(limited) {
      type Dags = { dags: { relative_fileloc: string; file_token: string }[] };
      const { dags } = await api<Dags>(limited, 'GET', '/api/v2/dags');
      const token = dags.find((dag) => dag.relative_fileloc === 'changing.py')?.file_token;
      return api(limited, 'PUT', `/api/v2/parseDagFile/${token}`);
    },

    async change(limited, setup) {
      const old = cache.all().find(is('scheduler'))?.metadata.uid;
      const next = stockOf(setup);
      await apply(airflowComponents(next));
      if (!next.celery)
        for (const name of celeryDeployments) await bench.client.delete(deployments, { namespace, name });
      await until(() => !cache.all().some(({ metadata }) => metadata.uid === old), limited.signal);
      const stoppedAt = Date.now();
      await poll(limited, 1000, async () => {
        const { scheduler } = await api<Health>(limited, 'GET', healthPath);
        return Date.parse(scheduler?.latest_scheduler_heartbeat ?? '') > stoppedAt;
      });
    },
  };
}
