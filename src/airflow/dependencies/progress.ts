import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { isFinished } from '../../api/tasks/fields.ts';
import type { Task } from '../../api/tasks/task.ts';
import { timestamp } from '../../kube/clock.ts';
import { stalled, waiting, type StepOutcome } from '../engine/outcome.ts';
import { tryOf } from './builds.ts';
import { buildResult, type BuildResult } from '../../programs/publisher/protocol.ts';

const minuteMs = 60_000;

export function resultOf({ status }: Task): BuildResult | undefined {
  return status?.state === 'Succeeded' ? buildResult.safeParse(status.report?.result).data : undefined;
}

/** A build is tried again, ever more rarely: an index may have been away, or a package not yet published. */
export function retryAt(task: Task): number {
  if (!isFinished(task.status?.state) || resultOf(task)) return Infinity;
  const endedAt = Date.parse(task.status?.finishedAt ?? task.metadata.creationTimestamp ?? '');
  return endedAt + Math.min(2 * 4 ** (tryOf(task) - 1), 360) * minuteMs;
}

/** What to say of a build that has no result. */
export function progressOf({ metadata }: AirflowCluster, task: Task, now: number): StepOutcome {
  const { state, reason = '', message = '' } = task.status ?? {};
  const log = `\`plenum logs ${metadata.name} dependencies -n ${metadata.namespace}\``;
  if (!isFinished(state)) {
    // The queue's own words could name another namespace's build.
    if (state === 'Postponed' || state === 'QuotaBlocked')
      return waiting('BuildWaiting', 'The build waits for room among the platform’s builds.');
    return ['', 'Queued', 'Creating', 'Starting', 'Running', 'Stopping'].includes(reason)
      ? waiting('Building', `Building an image with the extra packages. See ${log}.`)
      : waiting(
          'BuildWaiting',
          `The build waits, in the platform’s namespace ${task.metadata.namespace}. ${message}`,
        );
  }
  const cause =
    reason === 'OOMKilled'
      ? 'It ran out of memory. Ask the platform admin to raise resources.build.'
      : message.replace(/^The container "\w+" exited with code 1: /, '').replace(/(?<![.!?])$/, '.');
  const at = retryAt(task);
  return {
    ...stalled(
      'BuildFailed',
      `The build failed. ${cause} ${log} shows the whole log. It is tried again when what it is made of changes, or at ${timestamp(at)}.`,
    ),
    requeueAfterMs: at - now,
  };
}
