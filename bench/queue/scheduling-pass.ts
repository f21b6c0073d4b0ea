import type { Bench } from '../benchmark.ts';
import { against, series, type Figure, type Series } from '../figures.ts';
import { fullQueue } from './full-queue.ts';

const warmUps = 10;
const samples = 40;

interface Timings {
  sort: Series;
  pass: Series;
}

/** Times one scheduling pass over cached Tasks. The baseline only sorts them. */
export async function* schedulingPass(bench: Bench, few: number, many: number): AsyncIterable<Figure> {
  bench.progress(`Timing scheduling passes with ${few} and ${many} waiting`);
  // The larger goes first, so that the smaller runs on warm code too.
  const large = await measure(bench, many);
  const small = await measure(bench, few);
  const growth = large.pass.median / small.pass.median;
  const allowed = (many * Math.log(many)) / (few * Math.log(few));

  yield figure(few, small);
  yield figure(many, large, {
    aim: `growth no faster than n log n: ${growth.toFixed(1)} times the pass with ${few}, against ${allowed.toFixed(1)}`,
    met: growth <= allowed,
  });
}

function figure(count: number, { sort, pass }: Timings, ...aims: Figure['aims']): Figure {
  return {
    title: `A scheduling pass with ${count} waiting`,
    unit: 'ms',
    ...against(sort, pass),
    aims: [{ aim: 'a median under 50 ms', met: pass.median < 50 }, ...aims],
  };
}

async function measure(bench: Bench, count: number): Promise<Timings> {
  const dispatcher = fullQueue(bench, count);
  const trackedTasks = [...dispatcher.tracker.trackedTasks.values()];
  const pass = await time('The whole pass', () => dispatcher.pass());
  const judged = trackedTasks.filter(({ scheduling }) => scheduling?.wait).length;
  if (judged !== count) throw new Error(`The pass told only ${judged} of ${count} tasks why they wait.`);

  const line = trackedTasks.map(({ task, arrival }) => ({ priority: task.spec.priority ?? 0, arrival }));
  const sort = await time('Sorting alone', () =>
    line.toSorted((a, b) => b.priority - a.priority || a.arrival - b.arrival),
  );
  return { sort, pass };
}

async function time(name: string, work: () => unknown): Promise<Series> {
  const times = [];
  for (let round = 0; round < warmUps + samples; round++) {
    const began = performance.now();
    await work();
    times.push(performance.now() - began);
  }
  return series(name, times.slice(warmUps));
}
