import { createInterface } from 'node:readline/promises';
import { airflowClusters, type AirflowCluster } from '../api/airflow/cluster.ts';
import { findCondition } from '../kube/conditions.ts';
import { hasStatus, policyMessageOf } from '../kube/errors.ts';
import { getCluster, podsOf, seeStatus } from './airflow/cluster.ts';
import type { WaitOptions } from './airflow/phase.ts';
import { Failure } from './failure.ts';
import type { Session } from './session.ts';
import { count } from './terminal.ts';
import { waitFor } from './wait.ts';

export async function remove(
  session: Session,
  name: string,
  options: WaitOptions & { yes?: boolean },
): Promise<void> {
  const { client } = await session.kubernetesToChange();
  const cluster = await getCluster(session, name);
  const atTerminal = process.stdin.isTTY && process.stderr.isTTY;
  if (atTerminal && !options.yes && !cluster.spec.deletionProtection) await confirm(cluster);

  const preconditions = { uid: cluster.metadata.uid };
  await client.delete(airflowClusters, cluster.metadata, { preconditions }).catch((error: unknown) => {
    const reason = hasStatus(error, 403) && policyMessageOf(error);
    throw reason ? new Failure(reason) : error;
  });
  if (options.wait) await awaitGone(session, cluster, options.timeout);
  for (const line of retainedSummary(cluster)) session.progress.note(line);
  await session.output.result({ name, deleted: options.wait }, () =>
    options.wait ? `${name} is deleted.` : `${name} is being deleted.`,
  );
}

function retainedSummary({ metadata: { name }, spec: { database }, status }: AirflowCluster): string[] {
  const { location, newest: [newest] = [] } = status?.backups ?? {};
  const lines = newest ? [`Its backups stay in ${location}; the newest is ${newest.name}.`] : [];
  if (database.external) return ['Your own database stays, and so does its fernet key.', ...lines];
  if (database.deletionPolicy === 'Delete') return lines;
  return [
    `Its volume and keys stay for a new cluster of this name, until you delete the ConfigMap ${name}-retained.`,
    ...lines,
  ];
}

async function confirm({ metadata: { name }, spec: { database } }: AirflowCluster): Promise<void> {
  const itsDatabase = database.external || database.deletionPolicy === 'Retain' ? '' : 'its database, and ';
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const question = `This deletes ${name} with ${itsDatabase}the DAG and log buckets made for it.\nType its name to go on: `;
  const answer = await prompt.question(question).catch(() => '');
  prompt.close();
  if (answer.trim() !== name) throw new Failure('Nothing was deleted.');
}

async function awaitGone(session: Session, cluster: AirflowCluster, seconds: number): Promise<void> {
  const { client } = await session.kubernetes();
  const { name, uid } = cluster.metadata;
  session.progress.step(`Deleting ${name}`);
  let left = '';
  const check = async () => {
    const current = await client.get(airflowClusters, cluster.metadata);
    if (current && current.metadata.uid !== uid) return true;
    const pods = current ? [] : await podsOf(session, name);
    if (!current && pods.length === 0) return true;
    const ready = current?.status?.phase === 'Deleting' ? findCondition(current, 'Ready') : undefined;
    left = current
      ? (ready?.message ?? 'waiting for the operator')
      : `${count(pods.length, 'pod')} still stopping`;
    session.progress.detail(left);
    return undefined;
  };
  await waitFor(check, {
    seconds,
    timedOut: () => new Failure(`${name} is not gone yet: ${left}`, seeStatus(cluster)),
  });
}
