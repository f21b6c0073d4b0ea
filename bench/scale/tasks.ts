import { tasks, type Task, type TaskSpecInput } from '../../src/api/tasks/task.ts';
import type { KubeClient } from '../../src/kube/client.ts';
import type { Ref } from '../../src/kube/objects.ts';
import { pods } from '../../src/kube/resources.ts';
import { inParallel } from '../../src/storage/in-parallel.ts';
import type { ControlPlane } from '../../test/support/control-plane.ts';
import type { BenchContext } from '../benchmark.ts';
import { against, series, type Figure } from '../figures.ts';
import { poll, stopwatch } from '../waiting.ts';
import { watched } from '../watched.ts';
import { replayWrites } from './replay.ts';
import { numbersBelow, simulated, withOperator } from './stage.ts';

/** One replay can differ from the next by a quarter. */
const baselineSamples = 3;

export function createTask(client: KubeClient, metadata: Ref, spec: TaskSpecInput = {}): Promise<Task> {
  return client.create(tasks, {
    metadata,
    spec: tasks.spec.parse({ container: { image: 'work' }, ...spec }),
  });
}

/** Milliseconds from creation to success, of tasks that come one by one to a namespace of their own. */
async function neighbour(
  bench: BenchContext,
  plane: ControlPlane,
  goOn: (done: number) => boolean,
): Promise<number[]> {
  const namespace = await plane.createNamespace('quiet');
  const own = await watched({ ...bench, client: plane.client }, tasks, namespace);
  const samples: number[] = [];
  while (goOn(samples.length)) {
    const elapsed = stopwatch();
    const { metadata } = await createTask(plane.client, { namespace, name: `lone-${samples.length}` });
    await own.until(() => own.cache.get(metadata)?.status?.state === 'Succeeded');
    samples.push(elapsed() * 1000);
  }
  own.stop();
  return samples;
}

function drain(bench: BenchContext, count: number) {
  bench.progress(`Queueing ${count} tasks`);
  return withOperator(async (plane, operator) => {
    const { client } = plane;
    const idle = await neighbour(bench, plane, (done) => done < 10);
    const before = await operator.usage();
    const namespace = await plane.createNamespace('busy');
    const queue = await watched({ ...bench, client }, tasks, namespace);
    const succeeded = new Set<string>();
    queue.cache.onChange(
      ({ object }) => object.status?.state === 'Succeeded' && succeeded.add(object.metadata.name),
    );

    const elapsed = stopwatch();
    await inParallel(numbersBelow(count), 16, (number) =>
      createTask(client, { namespace, name: `work-${number}` }),
    );
    const busy = await neighbour(bench, plane, (done) => done < 10 && succeeded.size < count);
    await queue.until(() => succeeded.size === count);
    await poll(
      bench,
      100,
      async () => (await client.listPage(pods, { namespace, limit: 1 })).items.length === 0,
    );
    const seconds = elapsed();
    queue.stop();

    const { writes, events, cpuMs, peakMB } = await operator.usage();
    const each = (total: number): number => total / (count + busy.length);
    const perTask = {
      writes: each(writes - before.writes),
      events: each(events - before.events),
      cpuMs: each(cpuMs - before.cpuMs),
    };
    const [sample] = queue.cache.all() as [Task];
    return { name: `${count} tasks`, count, seconds, peakMB, perTask, idle, busy, sample };
  });
}

export async function* manyTasks(bench: BenchContext, count: number): AsyncIterable<Figure> {
  const [few, many] = [await drain(bench, Math.ceil(count / 10)), await drain(bench, count)];
  bench.progress('Sending the same writes with no operator');
  const replays: number[] = [];
  while (replays.length < baselineSamples)
    replays.push((await replayWrites(many.sample, few.count, many.perTask)) / few.count);
  const bare = series(
    'the same writes alone',
    replays.map((seconds) => seconds * 1000),
  );
  const [ofFew, ofMany] = [few.seconds / few.count, many.seconds / many.count];
  const costs = [few, many].map(
    ({ name, perTask }) =>
      `${perTask.writes.toFixed(2)} writes, ${perTask.events.toFixed(2)} Events and ${perTask.cpuMs.toFixed(1)} ms of the operator's CPU with ${name}`,
  );
  yield {
    title:
      'Time for each task, of many that are submitted at once, until all have succeeded and their pods are gone',
    unit: 'ms',
    ...against(bare, series(few.name, [ofFew * 1000]), series(many.name, [ofMany * 1000])),
    aims: [
      { aim: "70% of the API server's rate", met: bare.median / (ofMany * 1000) >= 0.7 },
      { aim: 'time grows no faster than the load', met: ofMany <= ofFew },
      { aim: 'at most 6 writes a task', met: many.perTask.writes <= 6 },
    ],
    notes: [simulated, `For each task: ${costs.join('; ')}.`],
  };
  yield {
    title: "The operator's peak resident memory meanwhile",
    unit: 'MB',
    ...against(series(few.name, [few.peakMB]), series(many.name, [many.peakMB])),
    aims: [
      {
        aim: 'memory grows no faster than the load',
        met: many.peakMB / few.peakMB <= many.count / few.count,
      },
    ],
  };
  yield {
    title: 'A task in another namespace, from its creation to its success',
    unit: 'ms',
    ...against(series('on an idle operator', many.idle), series(`beside ${many.name}`, many.busy)),
    aims: [{ aim: 'ten in a row end before the busy queue does', met: many.busy.length === 10 }],
  };
}
