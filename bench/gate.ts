import { airflowClusters, type AirflowCluster } from '../src/api/airflow/cluster.ts';
import { annotations, componentOf } from '../src/api/labels.ts';
import { systemClock } from '../src/kube/clock.ts';
import { findCondition } from '../src/kube/conditions.ts';
import { pods } from '../src/kube/resources.ts';
import { commitFiles, createRepository, publicUrl } from '../src/local/git-server.ts';
import type { Bench } from './benchmark.ts';
import { against, series, type Figure } from './figures.ts';
import { stopwatch } from './waiting.ts';
import { watched } from './watched.ts';

const cases = [
  { files: 50, changed: 'dag_0.py', aim: 3 },
  { files: 50, changed: 'names.py', aim: 3 },
  { files: 1000, changed: 'dag_0.py', aim: 15 },
];
/** Long enough for a pod that stands by to import Airflow. */
const pauseMs = 8000;

const dagFile = (index: number): string => `from airflow.sdk import DAG, task
from airflow.providers.standard.operators.bash import BashOperator
from names import OWNER
with DAG("dag_${index}", default_args={"owner": OWNER}):
    BashOperator(task_id="first", bash_command="true") >> task(lambda: 1, task_id="second")()
`;
const contentOf = (path: string): string => (path === 'names.py' ? 'OWNER = "bench"\n' : dagFile(0));

/** From a request to sync until the commit is the live revision, with the gate and without. */
export async function* gate(bench: Bench): AsyncIterable<Figure> {
  const { client, cluster, signal } = bench;
  const namespace = await bench.namespace('gate');
  const ref = { namespace, name: 'bench' };
  const { cache, until } = await watched(bench, airflowClusters, namespace);
  const commit = (files: Record<string, string>) => commitFiles(cluster, namespace, { files });
  const dags = () => cache.get(ref)?.status?.dags;
  const isReady = (generation: number | undefined) => () => {
    const ready = findCondition(cache.get(ref), 'Ready');
    return ready?.status === 'True' && ready.observedGeneration === generation;
  };
  async function switchGate(enabled: boolean): Promise<void> {
    const { metadata } = await client.patch(airflowClusters, ref, { spec: { dags: { gate: { enabled } } } });
    await until(isReady(metadata.generation));
  }
  /** Airflow then parses every file again, which must be over before the next sample. */
  async function deploy(files: Record<string, string>, before?: () => Promise<void>): Promise<number> {
    const revision = await commit(files);
    await before?.();
    const elapsed = stopwatch();
    await client.patch(airflowClusters, ref, {
      metadata: { annotations: { [annotations.syncRequest]: revision } },
    });
    await until(() => dags()?.revision === revision);
    const seconds = elapsed();
    await until(() => dags()?.parsed === true);
    await systemClock.sleep(pauseMs, signal);
    return seconds;
  }
  /** Its replacement starts at the same moment as the check, as a first pod would. */
  async function removeStandby(): Promise<void> {
    const all = await client.list(pods, { namespace });
    for (const { metadata } of all.filter((pod) => componentOf(pod) === 'gate'))
      await client.delete(pods, metadata, { gracePeriodSeconds: 0 });
  }

  await createRepository(cluster, namespace, 'public');
  await commit({ 'names.py': contentOf('names.py') });
  bench.progress('Provisioning a cluster');
  const spec = {
    dags: { interval: '1h', git: { repo: publicUrl(namespace) } },
    config: { dag_processor: { min_file_process_interval: 3600 } },
  };
  await client.create(airflowClusters, { metadata: ref, spec } as unknown as AirflowCluster);
  await until(isReady(1));

  let edits = 0;
  for (const { files, changed, aim } of cases) {
    const samples = bench.size ?? (files > 100 ? 1 : 3);
    const sample = async (label: string, before?: () => Promise<void>) => {
      bench.progress(`${files} files, ${changed}: ${label}`);
      const times: number[] = [];
      while (times.length < samples)
        times.push(await deploy({ [changed]: `${contentOf(changed)}# ${++edits}\n` }, before));
      return series(label, times);
    };
    await switchGate(false);
    await deploy(
      Object.fromEntries(Array.from({ length: files }, (_, index) => [`dag_${index}.py`, dagFile(index)])),
    );
    const off = await sample('no gate');
    await switchGate(true);
    const cold = await sample('a new pod', removeStandby);
    const warm = await sample('a pod that stands by');
    for (const each of [cold, warm]) {
      yield {
        title: `${files} files, of which ${changed === 'names.py' ? 'all import the changed one' : 'one has changed'}`,
        unit: 's',
        ...against(off, each),
        aims: [{ aim: `The gate adds under ${aim} s`, met: each.median - off.median < aim }],
      };
    }
  }
}
