import { expect } from 'vitest';
import { airflowClusters } from '../../src/api/airflow/cluster.ts';
import { tolerate } from '../../src/kube/errors.ts';
import { namespaces, pods } from '../../src/kube/resources.ts';
import { airflow, restricted, soon, type AirflowContent } from './airflow.ts';
import { gitServer } from './git-server.ts';
import { temporary, type LocalKubernetes } from './local-cluster.ts';

export const sharedNamespace = 'shared';

export type SharedAirflow = Awaited<ReturnType<typeof sharedAirflow>>;

/**
 * The cluster that the files of test/shared and test/full-shared take turns on, because a new one costs a minute.
 * Each file replaces its DAGs and its whole spec. Its database stays, so give runs unique ids.
 * Pods restart only if the spec differs from the last file's: scripts/test/suites.ts has the order.
 */
export async function sharedAirflow(
  kubernetes: LocalKubernetes,
  { dags, spec = {}, wait = true }: AirflowContent & { wait?: boolean },
) {
  const { client } = kubernetes;
  const cluster = airflow(kubernetes, sharedNamespace, 'shared');
  const repository = await gitServer(kubernetes).createRepository('shared');
  const revision = await repository.commit(dags);
  await client
    .create(namespaces, { metadata: { name: sharedNamespace, labels: { ...restricted, ...temporary } } })
    .catch(tolerate(409));
  for (const { metadata } of await cluster.pods('task')) await client.delete(pods, metadata);

  /** Replaces all but the DAG source. */
  const respecify = (rest: object) =>
    soon(async () => {
      const whole = { dags: { interval: '2s', git: { repo: repository.publicUrl } }, ...rest };
      const present = await cluster.get();
      await (present
        ? client.replace(airflowClusters, { ...present, spec: whole } as never)
        : cluster.create(whole));
    });

  await respecify(spec);
  if (wait) {
    await soon(async () => {
      const synced = await cluster.condition('DAGsSynced');
      expect((await cluster.get()).status?.dags?.revision, synced?.message).toBe(revision);
    });
    await cluster.reaches('Ready', 'Ready');
  }
  return { ...cluster, repository, respecify };
}
