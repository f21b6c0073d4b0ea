import { randomUUID } from 'node:crypto';
import { airflowClusters, type AirflowCluster } from '../../api/airflow/cluster.ts';
import { dagSourcesOf, type DagSource } from '../../api/airflow/dags.ts';
import { annotations } from '../../api/labels.ts';
import { findCondition } from '../../kube/conditions.ts';
import { getCluster, requireReconciliation, seeStatus } from '../airflow/cluster.ts';
import { requireUnpaused } from '../airflow/forward.ts';
import { shortRevision } from '../airflow/summary.ts';
import { Failure } from '../failure.ts';
import type { Session } from '../session.ts';
import { duration } from '../terminal.ts';
import { waitFor } from '../wait.ts';
import { revisionLine, sourceNamed, titleOf } from './source.ts';

interface Options {
  source?: string;
  timeout: number;
}

export async function sync(session: Session, name: string, { source, timeout }: Options): Promise<void> {
  await session.kubernetesToChange();
  const cluster = await getCluster(session, name);
  const synced = await syncNow(session, cluster, timeout, source);
  const [first, ...extras] = synced.map((each) => ({ name: each.name, revision: each.status?.revision }));
  await session.output.result(
    { revision: first?.revision, ...(extras.length > 0 && { extraDags: extras }) },
    () => synced.map((each) => revisionLine(cluster, each)).join('\n'),
  );
}

/** Requests a sync, and returns the sources' status after it. With `only`, the other sources are ignored. */
export async function syncNow(
  session: Session,
  cluster: AirflowCluster,
  seconds: number,
  only?: string,
): Promise<DagSource[]> {
  const { client } = await session.kubernetes();
  const { name } = cluster.metadata;
  const chosenOf = (state: AirflowCluster) => (only ? [sourceNamed(state, only)] : dagSourcesOf(state));
  if (only) sourceNamed(cluster, only);
  requireReconciliation(cluster);
  requireUnpaused(cluster);

  session.progress.step(`Syncing the DAGs of ${name}`);
  const request = { [annotations.syncRequest]: randomUUID() };
  await client.patch(airflowClusters, cluster.metadata, { metadata: { annotations: request } });
  // A request that replaces ours is a later one, so its answer serves as well.
  const requests = new Set<string | undefined>(Object.values(request));
  const check = async () => {
    const current = await getCluster(session, name);
    requests.add(current.metadata.annotations?.[annotations.syncRequest]);
    const answered = chosenOf(current).every(
      ({ status }) => status?.syncRequest && requests.has(status.syncRequest),
    );
    return answered ? current : undefined;
  };
  const timedOut = () =>
    new Failure(`${name} has not synced after ${duration(seconds * 1000)}.`, seeStatus(cluster));
  const synced = await waitFor(check, { seconds, timedOut, everyMs: 150, progress: session.progress });

  const chosen = chosenOf(synced);
  const failed = chosen.find(({ status }) => status?.problem) ?? chosen[0];
  const condition = findCondition(synced, 'DAGsSynced');
  const problem = only ? failed?.status?.problem : condition?.status === 'True' ? undefined : condition;
  if (!failed || !problem) return chosen;
  const revision = failed.status?.revision;
  throw new Failure(
    `The sync failed (${problem.reason}): ${problem.message}`,
    revision && `${titleOf(cluster, failed)} keeps running revision ${shortRevision(revision)}.`,
  );
}
