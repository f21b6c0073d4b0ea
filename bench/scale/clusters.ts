import { airflowClusters, type AirflowCluster } from '../../src/api/airflow/cluster.ts';
import { inParallel } from '../../src/storage/in-parallel.ts';
import type { ControlPlane } from '../../test/support/control-plane.ts';
import type { BenchContext } from '../benchmark.ts';
import { against, series, type Figure } from '../figures.ts';
import { stopwatch } from '../waiting.ts';
import { watched } from '../watched.ts';
import { numbersBelow, simulated, withOperator } from './stage.ts';

export function createCluster({ client }: ControlPlane, namespace: string): Promise<AirflowCluster> {
  const spec = airflowClusters.spec.parse({ dags: { git: { repo: 'https://git.example/dags.git' } } });
  return client.create(airflowClusters, { metadata: { namespace, name: 'team' }, spec });
}

function provision(bench: BenchContext, count: number) {
  bench.progress(`Creating ${count} clusters`);
  return withOperator(async (plane, operator) => {
    const clusters = await watched({ ...bench, client: plane.client }, airflowClusters);
    const elapsed = stopwatch();
    await inParallel(numbersBelow(count), 8, async () =>
      createCluster(plane, await plane.createNamespace('team')),
    );
    await clusters.until(
      () => clusters.cache.all().filter(({ status }) => status?.phase === 'Ready').length === count,
    );
    clusters.stop();
    return { name: `${count} clusters`, count, seconds: elapsed(), ...(await operator.usage()) };
  });
}

export async function* manyClusters(bench: BenchContext, count: number): AsyncIterable<Figure> {
  const [few, many] = [await provision(bench, Math.ceil(count / 10)), await provision(bench, count)];
  const load = many.count / few.count;
  yield {
    title: 'AirflowClusters, each in its own namespace, from the first create until all are Ready',
    unit: 's',
    ...against(series(few.name, [few.seconds]), series(many.name, [many.seconds])),
    aims: [{ aim: 'time grows no faster than the load', met: many.seconds / few.seconds <= load }],
    notes: [
      simulated,
      `${(many.writes / many.count).toFixed(0)} writes and ${(many.events / many.count).toFixed(0)} Events a cluster.`,
    ],
  };
  yield {
    title: "The operator's peak resident memory meanwhile",
    unit: 'MB',
    ...against(series(few.name, [few.peakMB]), series(many.name, [many.peakMB])),
    aims: [
      { aim: 'under 300 MB', met: many.peakMB < 300 },
      { aim: 'memory grows no faster than the load', met: many.peakMB / few.peakMB <= load },
    ],
    notes: [`Its live heap at the end: ${few.heapMB.toFixed(0)} and ${many.heapMB.toFixed(0)} MB.`],
  };
}
