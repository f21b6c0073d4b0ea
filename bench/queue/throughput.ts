import type { KubeObject } from '../../src/kube/objects.ts';
import { hasFinished } from '../../src/kube/pod-state.ts';
import { pods } from '../../src/kube/resources.ts';
import type { Bench } from '../benchmark.ts';
import { against, series, type Figure } from '../figures.ts';
import { watched } from '../watched.ts';
import { namespaceForPods } from './namespace.ts';
import { barePods, plainJobs, plenumTasks, type Workload } from './workloads.ts';

const concurrency = 10;
/** A Task also has its log and its pod stored. */
const allowedRatio = 1.05;

interface Run {
  name: string;
  seconds: number;
  count: number;
}

/**
 * Tasks are all submitted at once, and a ResourceQuota holds them to `concurrency` pods. Jobs would back off
 * against a quota, so each is created as the pod of an earlier one ends, which is the best that they can do.
 */
export async function throughput(bench: Bench, count: number): Promise<Figure> {
  // Bare pods only show the limit, so a quarter as many keeps the run short.
  const bare = await run(
    bench,
    barePods,
    Math.min(count, Math.max(concurrency, Math.ceil(count / 4))),
    'pace',
  );
  const jobs = await run(bench, plainJobs, count, 'pace');
  const tasks = await run(bench, plenumTasks, count, 'quota');

  const total = ({ name, seconds, count: actual }: Run) =>
    series(actual === count ? name : `${name} (scaled from ${actual})`, [(seconds * count) / actual]);
  return {
    title: `${count} trivial containers, ${concurrency} pods at a time, until all have succeeded and Tasks' logs are stored`,
    unit: 's',
    ...against(total(jobs), total(tasks), total(bare)),
    aims: [
      {
        aim: `Tasks within ${allowedRatio} of Jobs' time`,
        met: tasks.seconds <= allowedRatio * jobs.seconds,
      },
    ],
  };
}

async function run<T extends KubeObject>(
  bench: Bench,
  workload: Workload<T>,
  count: number,
  limit: 'pace' | 'quota',
): Promise<Run> {
  const { name, resource } = workload;
  bench.progress(`Running ${count} ${name}`);
  const namespace = await namespaceForPods(
    bench,
    resource.plural,
    limit === 'quota' ? concurrency : undefined,
  );
  const objects = await watched(bench, resource, namespace);
  const theirPods = await watched(bench, pods, namespace);

  const began = performance.now();
  for (let made = 0; made < count; made++) {
    if (limit === 'pace')
      await theirPods.until(() => made - theirPods.cache.all().filter(hasFinished).length < concurrency);
    await bench.client.create(resource, workload.build({ namespace, name: `work-${made}` }));
  }
  await objects.until(() => {
    const all = objects.cache.all();
    const failed = all.find((object) => workload.failed(object));
    if (failed) throw new Error(`${resource.kind} ${failed.metadata.name} failed: ${JSON.stringify(failed)}`);
    return all.filter((object) => workload.succeeded(object)).length === count;
  });
  return { name, count, seconds: (performance.now() - began) / 1000 };
}
