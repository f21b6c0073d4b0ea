import { airflowClusters, type AirflowCluster } from '../../api/airflow/cluster.ts';
import { messageOf, tolerate } from '../../kube/errors.ts';
import { getCluster, seeStatus } from '../airflow/cluster.ts';
import { Failure } from '../failure.ts';
import type { Session } from '../session.ts';
import { waitFor } from '../wait.ts';

export interface AnnotationRequest<Answer> {
  key: string;
  value: string;
  answerIn: (cluster: AirflowCluster) => Answer | undefined;
  seconds: number;
  timedOut: () => Failure;
  interrupted: AbortSignal;
}

/** While `work` lasts, Ctrl+C or SIGTERM aborts its signal instead of ending the process, so that it can clean up. */
export async function withInterruption<T>(work: (interrupted: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const abort = () => controller.abort(new Failure('Interrupted before an answer came.'));
  process.once('SIGINT', abort).once('SIGTERM', abort);
  try {
    return await work(controller.signal);
  } finally {
    process.off('SIGINT', abort).off('SIGTERM', abort);
  }
}

/** Sets an annotation, and waits for the operator's answer. However that ends, it is removed, so it's never replayed. */
export async function askOperator<Answer>(
  session: Session,
  cluster: AirflowCluster,
  { key, value, answerIn, seconds, timedOut, interrupted }: AnnotationRequest<Answer>,
): Promise<Answer> {
  const { client } = await session.kubernetes();
  const { progress } = session;
  const check = async () => {
    interrupted.throwIfAborted();
    const current = await getCluster(session, cluster.metadata.name);
    const answer = answerIn(current);
    if (answer !== undefined || current.metadata.annotations?.[key] === value) return answer;
    throw new Failure(
      `The annotation ${key} was replaced or removed before its answer came.`,
      seeStatus(cluster),
    );
  };
  interrupted.throwIfAborted();
  await client.patch(airflowClusters, cluster.metadata, { metadata: { annotations: { [key]: value } } });
  try {
    return await waitFor(check, { seconds, timedOut, everyMs: 150, progress });
  } finally {
    await withdraw(session, cluster, key, value).catch((error: unknown) =>
      progress.event('warning', `The annotation ${key} is still set; remove it. ${messageOf(error)}`),
    );
  }
}

/** Uses optimistic concurrency, so that a later request by someone else stays. */
async function withdraw(
  session: Session,
  cluster: AirflowCluster,
  key: string,
  value: string,
): Promise<void> {
  const { client } = await session.kubernetes();
  const attempt = async () => {
    const { metadata } = (await client.get(airflowClusters, cluster.metadata)) ?? {};
    if (metadata?.annotations?.[key] !== value) return true;
    const patch = { metadata: { resourceVersion: metadata.resourceVersion, annotations: { [key]: null } } };
    return client.patch(airflowClusters, metadata, patch).catch(tolerate(409));
  };
  await waitFor(attempt, {
    seconds: 10,
    timedOut: () => new Failure('The cluster kept changing.'),
    everyMs: 50,
  });
}
