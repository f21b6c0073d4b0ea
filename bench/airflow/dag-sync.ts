import { randomUUID } from 'node:crypto';
import { commitFiles } from '../../src/local/git-server.ts';
import type { Bench } from '../benchmark.ts';
import { stopwatch } from '../waiting.ts';
import { changing } from './dags.ts';
import { knownDag, trigger } from './runs.ts';
import type { System } from './system.ts';

/** From before a commit until Airflow has accepted a run of its new DAG. */
export async function dagSync(bench: Bench, system: System): Promise<number> {
  const dagId = `new-${randomUUID()}`;
  const elapsed = stopwatch();
  await commitFiles(bench.cluster, system.namespace, { files: changing(dagId) });
  await system.requestSync(bench);
  await knownDag(bench, system, dagId);
  await trigger(bench, system, dagId);
  return elapsed();
}
