import { airflowClusters } from '../../src/api/airflow/cluster.ts';
import { systemClock } from '../../src/kube/clock.ts';
import type { BenchContext } from '../benchmark.ts';
import { against, series, type Figure } from '../figures.ts';
import { createCluster } from './clusters.ts';
import type { Usage } from './operator-main.ts';
import { simulated, withOperator } from './stage.ts';
import { createTask } from './tasks.ts';

const tasksPerSecond = 4;
const secondsPerCluster = 10;
const standingClusters = 5;

/** Tasks and clusters come and go at a steady rate, so whatever grows is a leak. */
export async function* soak(bench: BenchContext): AsyncIterable<Figure> {
  const minutes = bench.size ?? 20;
  const samples: Usage[] = [];
  await withOperator(async (plane, operator) => {
    const { client } = plane;
    const namespace = await plane.createNamespace('soak');
    const clusters = [];
    const began = systemClock.now();
    for (let second = 0; second < minutes * 60; second++) {
      bench.signal.throwIfAborted();
      for (let task = 0; task < tasksPerSecond; task++)
        await createTask(
          client,
          { namespace, name: `work-${second}-${task}` },
          { ttl: { succeeded: '10s' } },
        );
      if (second % secondsPerCluster === 0)
        clusters.push(await createCluster(plane, await plane.createNamespace('team')));
      for (const { metadata } of clusters.splice(0, clusters.length - standingClusters))
        await client.delete(airflowClusters, metadata);
      if (second % 15 === 14) samples.push(await operator.usage());
      if (second % 60 === 59) bench.progress(JSON.stringify(samples.at(-1)));
      await systemClock.sleep(began + (second + 1) * 1000 - systemClock.now(), bench.signal);
    }
  });

  // The first quarter is for warming up.
  const quarter = (index: number, measure: 'heapMB' | 'residentMB'): number[] =>
    samples.slice(index * minutes, (index + 1) * minutes).map((sample) => sample[measure]);
  const load = `${minutes * 60 * tasksPerSecond} tasks and ${(minutes * 60) / secondsPerCluster} clusters came and went.`;
  for (const [measure, what] of [
    ['heapMB', 'live heap'],
    ['residentMB', 'resident memory'],
  ] as const) {
    const [early, late] = [
      series('second quarter', quarter(1, measure)),
      series('last quarter', quarter(3, measure)),
    ];
    yield {
      title: `The operator's ${what} over ${minutes} minutes`,
      unit: 'MB',
      ...against(early, late),
      aims: [{ aim: 'within 5%', met: late.median <= early.median * 1.05 }],
      notes: [simulated, load],
    };
  }
}
