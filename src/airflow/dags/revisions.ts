import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { dagSourcesOf } from '../../api/airflow/dags.ts';
import { revisionRequest, summarizeFindings } from '../../api/airflow/gate.ts';
import { annotations } from '../../api/labels.ts';
import { parseJson } from '../../kube/json.ts';
import type { SourceStatus } from '../../programs/dag-server/protocol.ts';
import { done, nonBlocking, type StepOutcome } from '../engine/outcome.ts';
import { dagReasons } from './reasons.ts';
import type { DagServerLink } from './watches.ts';

/** Whether what a source holds is live. `delay` is why its check makes no progress. */
export function revisionOutcome(
  { revision, candidate, rolledBackFrom, history: [newest] = [] }: SourceStatus,
  delay: StepOutcome | undefined,
): StepOutcome {
  if (rolledBackFrom) {
    const unproven = newest && !newest.liveAt ? ', which has not passed the gate' : '';
    const message = `Rolled back to revision ${revision}, until the source changes. It holds ${rolledBackFrom}${unproven}.`;
    return { ...nonBlocking(dagReasons.RolledBack, message), expected: true };
  }
  if (!candidate) return done(dagReasons.Synced, `The DAGs are at revision ${revision}.`);
  if (candidate.verdict === 'Held') {
    const message = `Revision ${candidate.revision} is held, and ${revision} keeps running. ${summarizeFindings(candidate)}`;
    return nonBlocking(dagReasons.RevisionHeld, message);
  }
  if (delay && !delay.expected)
    return nonBlocking(
      delay.reason,
      `Revision ${candidate.revision} waits, and ${revision} keeps running. ${delay.message}`,
    );
  const state = candidate.verdict === 'Passed' ? 'has passed its check' : 'is being checked';
  const message = `Revision ${candidate.revision} ${state}. ${delay?.message ?? ''}`.trimEnd();
  return { ...nonBlocking(dagReasons.Checking, message), expected: true };
}

/** Passes a promotion or a rollback on, until the source's status has its answer. False if it must be tried again. */
export async function relayRevisionRequest(
  cluster: AirflowCluster,
  link: DagServerLink | undefined,
): Promise<boolean> {
  const request = parseJson(cluster.metadata.annotations?.[annotations.revisionRequest], revisionRequest);
  const stored = dagSourcesOf(cluster).find(({ name }) => name === request?.source)?.status;
  const reported = link?.status.sources.find(({ name }) => name === request?.source);
  if (!link || !request || !reported) return true;
  if ([stored, reported].some((source) => source?.revisionRequest?.id === request.id)) return true;
  return link.requestRevision(request).then(
    () => true,
    () => false,
  );
}
