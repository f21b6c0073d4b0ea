import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { packagePath } from '../../src/package-root.ts';
import { soon, type Airflow } from './airflow.ts';

export const reuseDags = { 'reuse.py': readFileSync(packagePath('test/support/reuse_dags.py'), 'utf8') };

/** A run whose two tasks wait at its gate, with the pod that each names in its live log. */
export async function neighbours(cluster: Airflow) {
  const run = await cluster.trigger('neighbours', randomUUID());
  const podOf = (task: string, attempt = 1) =>
    soon(async () => new RegExp(`${task} waits in ([\\w-]+)`).exec(await run.log(task, attempt))![1]!);
  return { ...run, podOf, pods: [await podOf('left'), await podOf('right')] as const };
}
