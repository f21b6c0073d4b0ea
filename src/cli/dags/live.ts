import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import type { DagSource } from '../../api/airflow/dags.ts';
import { findCondition } from '../../kube/conditions.ts';
import { getCluster, seeStatus } from '../airflow/cluster.ts';
import { shortRevision } from '../airflow/summary.ts';
import { Failure } from '../failure.ts';
import type { Session } from '../session.ts';
import { duration, indent } from '../terminal.ts';
import { waitFor } from '../wait.ts';
import { describeProblems } from './problems.ts';
import { sourceNamed, titleOf } from './source.ts';

/** One `--timeout`, shared by the waits of a command. */
export interface Deadline {
  secondsLeft: () => number;
  /** The whole timeout, for messages. */
  text: string;
}

export function deadlineIn(seconds: number): Deadline {
  const end = performance.now() + seconds * 1000;
  return { secondsLeft: () => (end - performance.now()) / 1000, text: duration(seconds * 1000) };
}

/** What a source is waited for, or undefined once it needs no more waiting. */
export type Pending = (source: DagSource, cluster: AirflowCluster) => string | undefined;

/** An operator from before the gate reports no `parsed`, and isn't waited for. */
export const pendingParse: Pending = ({ status }) =>
  status?.parsed === false
    ? `Waiting for Airflow to parse revision ${shortRevision(status.revision ?? '-')}.`
    : undefined;

export const pendingVerdict: Pending = (source, cluster) => {
  const { candidate, rolledBackFrom } = source.status ?? {};
  if (rolledBackFrom || candidate?.verdict === 'Held') return undefined;
  if (!candidate) return pendingParse(source, cluster);
  const condition = findCondition(cluster, 'DAGsSynced');
  return condition?.status === 'False'
    ? condition.message
    : `Revision ${shortRevision(candidate.revision)} is not live yet.`;
};

/** Returns the named sources once nothing is pending for any. */
export function awaitSources(
  session: Session,
  cluster: AirflowCluster,
  names: string[],
  pending: Pending,
  deadline: Deadline,
): Promise<DagSource[]> {
  const { progress } = session;
  const { name } = cluster.metadata;
  let cause: string | undefined;
  const check = async () => {
    const current = await getCluster(session, name);
    const sources = names.map((each) => sourceNamed(current, each));
    cause = sources.map((source) => pending(source, current)).find((text) => text !== undefined);
    if (cause === undefined) return sources;
    progress.detail(cause);
    return undefined;
  };
  const timedOut = () =>
    new Failure(`${name} doesn't run the revision yet, after ${deadline.text}: ${cause}`, seeStatus(cluster));
  return waitFor(check, { seconds: deadline.secondsLeft(), timedOut, progress });
}

export function warnOfImportErrors({ progress }: Session, cluster: AirflowCluster, source: DagSource): void {
  const problems = source.status?.importErrors ?? [];
  if (problems.length === 0) return;
  progress.event(
    'warning',
    `${titleOf(cluster, source)} has files that Airflow can't import:\n${indent(describeProblems({ problems }))}`,
  );
}
