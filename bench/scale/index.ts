import type { BenchContext } from '../benchmark.ts';
import type { Figure } from '../figures.ts';
import { manyClusters } from './clusters.ts';
import { manyTasks } from './tasks.ts';

export async function* scale(bench: BenchContext): AsyncIterable<Figure> {
  const size = bench.size ?? 500;
  yield* manyClusters(bench, size);
  yield* manyTasks(bench, size * 20);
}
