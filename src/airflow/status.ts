import type { AirflowCluster, AirflowClusterStatus } from '../api/airflow/cluster.ts';
import { dagSourcesOf, mainSource } from '../api/airflow/dags.ts';
import { conditionsFrom, findCondition, type ConditionInput } from '../kube/conditions.ts';
import type { EventInput } from '../kube/events.ts';
import type { StepResult } from './engine/step-runner.ts';

type Phase = NonNullable<AirflowClusterStatus['phase']>;

/** The one place where the steps' outcomes become conditions and a phase. */
export function statusFrom(
  cluster: AirflowCluster,
  results: StepResult[],
  now: number,
): AirflowClusterStatus {
  const status = results.reduce<AirflowClusterStatus>(
    (sum, result) => ({
      ...sum,
      ...result.status,
      completed: { ...sum.completed, ...result.status?.completed },
    }),
    cluster.status ?? {},
  );
  const { phase, ...ready } = summarize(results);
  const findings = results.map(({ condition, is, reason, message }) => ({
    type: condition,
    holds: is === 'done',
    reason,
    message,
  }));
  return {
    ...status,
    phase,
    observedGeneration: cluster.metadata.generation,
    conditions: conditionsFrom(
      [...findings, { type: 'Ready', holds: phase === 'Ready', ...ready }],
      cluster,
      now,
    ),
  };
}

function summarize(results: StepResult[]): { phase: Phase; reason: string; message: string } {
  const cause =
    results.find(({ is }) => is === 'stalled') ??
    results.find(({ reason }) => reason === 'Paused') ??
    results.find(({ is, blocked }) => is === 'waiting' && !blocked) ??
    results.find(({ is }) => is === 'waiting');
  if (!cause) return { phase: 'Ready', reason: 'Ready', message: 'Airflow is serving.' };
  const { is, reason, message } = cause;
  return {
    phase: is === 'stalled' ? 'Failed' : reason === 'Paused' ? 'Paused' : 'Provisioning',
    reason,
    message,
  };
}

/** The last status with one condition set, for when the steps don't run. */
export function statusWith(
  cluster: AirflowCluster,
  finding: ConditionInput,
  now: number,
): AirflowClusterStatus {
  const others = cluster.status?.conditions?.filter(({ type }) => type !== finding.type) ?? [];
  return { ...cluster.status, conditions: [...others, ...conditionsFrom([finding], cluster, now)] };
}

/** False conditions that someone asked for, or that pass in a moment. */
const harmless = new Set(['Private', 'NoPublicDomain', 'Syncing']);

/** What is worth an Event: a new phase, a step that ends or meets trouble, and new DAGs. */
export function eventsFor(
  before: AirflowCluster,
  after: AirflowClusterStatus,
  results: StepResult[],
): EventInput[] {
  const news: EventInput[] = results
    .filter(
      ({ condition, reason, blocked }) => !blocked && findCondition(before, condition)?.reason !== reason,
    )
    .map(({ is, reason, message }) => ({
      type: is === 'stalled' || (is === 'nonBlocking' && !harmless.has(reason)) ? 'Warning' : 'Normal',
      reason,
      message,
    }));

  const earlier = new Map(dagSourcesOf(before).map(({ name, status }) => [name, status?.revision]));
  for (const { name, status } of dagSourcesOf({ spec: before.spec, status: after })) {
    if (!status?.revision || status.revision === earlier.get(name)) continue;
    const message = `The DAGs${name === mainSource ? '' : ` of ${name}`} are at revision ${status.revision}.`;
    news.push({ type: 'Normal', reason: 'NewRevision', message });
  }
  if (after.phase && after.phase !== before.status?.phase) {
    const message = `The cluster's phase is ${after.phase}.`;
    news.push({ type: after.phase === 'Failed' ? 'Warning' : 'Normal', reason: after.phase, message });
  }
  return news;
}
