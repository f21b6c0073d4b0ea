import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { isFinished } from '../../api/tasks/fields.ts';
import type { Task } from '../../api/tasks/task.ts';
import { timestamp } from '../../kube/clock.ts';
import { buildResult, type BuildResult } from '../../programs/publisher/protocol.ts';
import { taskReasons } from '../../tasks/reasons.ts';
import { stalled, waiting, type StepOutcome } from '../engine/outcome.ts';
import { attemptOf } from './builds.ts';
import { dependencyReasons } from './reasons.ts';

const minuteMs = 60_000;
const { Queued, Starting, Running, Stopping, OOMKilled } = taskReasons;
const makingProgress = new Set<string>([Queued, Starting, Running, Stopping].map(({ name }) => name));

export function resultOf({ status }: Task): BuildResult | undefined {
  return status?.state === 'Succeeded' ? buildResult.safeParse(status.report?.result).data : undefined;
}

/** A failed build is retried with backoff: an index may have been down, or a package not yet published. */
export function retryAt(task: Task): number {
  if (!isFinished(task.status?.state) || resultOf(task)) return Infinity;
  const endedAt = Date.parse(task.status?.finishedAt ?? task.metadata.creationTimestamp ?? '');
  return endedAt + Math.min(2 * 4 ** (attemptOf(task) - 1), 360) * minuteMs;
}

/** The outcome for a build that is still running, or has failed. */
export function progressOf({ metadata }: AirflowCluster, task: Task, now: number): StepOutcome {
  const { state, reason, message = '', failedContainer } = task.status ?? {};
  const log = `\`plenum logs ${metadata.name} dependencies -n ${metadata.namespace}\``;
  if (!isFinished(state)) {
    // The Task's own message could name another namespace's build.
    if (state === 'Postponed' || state === 'QuotaBlocked')
      return waiting(dependencyReasons.BuildWaiting, 'The build waits for room among the platform’s builds.');
    return !reason || makingProgress.has(reason)
      ? waiting(dependencyReasons.Building, `Building an image with the extra packages. See ${log}.`)
      : waiting(
          dependencyReasons.BuildWaiting,
          `The build waits, in the platform’s namespace ${task.metadata.namespace}. ${message}`,
        );
  }
  // The installer and the publisher exit with 1 after they have explained a failure.
  const explanation = failedContainer?.exitCode === 1 ? failedContainer.message : undefined;
  const cause =
    reason === OOMKilled.name
      ? 'It ran out of memory. Ask the platform admin to raise resources.build.'
      : (explanation ?? message).replace(/(?<![.!?])$/, '.');
  const at = retryAt(task);
  return {
    ...stalled(
      dependencyReasons.BuildFailed,
      `The build failed. ${cause} ${log} shows the whole log. It is tried again when what it is made of changes, or at ${timestamp(at)}.`,
    ),
    requeueAfterMs: at - now,
  };
}
