import { cpus } from 'node:os';
import type { Bench } from '../benchmark.ts';
import { within } from '../waiting.ts';
import type { Shapes, WholeRun } from './measures.ts';
import { completeRun, knownDag, seconds, taskTimes, type TaskTimes } from './runs.ts';
import type { System } from './system.ts';

export const hopParts = ['scheduling', 'dispatch', 'start-up', 'ending'] as const;
export type HopPart = (typeof hopParts)[number];

export interface WholeRunSample {
  seconds: number;
  cpuSecondsPerTask: number;
  /** Of a chain: each part of each hop, in milliseconds. */
  hops: Record<HopPart, number[]> | undefined;
}

export async function wholeRun(
  bench: Bench,
  system: System,
  dagId: WholeRun,
  shapes: Shapes,
): Promise<WholeRunSample> {
  const { tasks, inARow } = shapes[dagId];
  await knownDag(bench, system, dagId);
  const before = busySeconds();
  const run = await completeRun(bench, system, dagId);
  // Removing pods and refilling the pool are part of what the tasks cost.
  await within(bench, 120, (limited) => system.settle(limited));
  const cpuSecondsPerTask = (busySeconds() - before) / tasks;
  return {
    seconds: seconds(run.end_date) - seconds(run.queued_at),
    cpuSecondsPerTask,
    hops: inARow ? hopsOf(await taskTimes(bench, system, run)) : undefined,
  };
}

/** Of the whole machine, so that the kubelet, the container runtime and the database count too. */
function busySeconds(): number {
  return cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys + times.irq, 0) / 1000;
}

function hopsOf(chain: TaskTimes[]): Record<HopPart, number[]> {
  const between = (from: keyof TaskTimes, to: keyof TaskTimes): number[] =>
    chain.map((task) => (task[to] - task[from]) * 1000);
  return {
    scheduling: chain.flatMap(({ queued }, index) => {
      const previous = chain[index - 1];
      return previous ? (queued - previous.ended) * 1000 : [];
    }),
    dispatch: between('queued', 'running'),
    'start-up': between('running', 'firstLine'),
    ending: between('firstLine', 'ended'),
  };
}
