import { defaultCleanup } from '../../api/airflow/database.ts';
import { findCondition } from '../../kube/conditions.ts';
import { cronJobs, jobs } from '../../kube/resources.ts';
import { jobFailure, jobState } from '../children/job.ts';
import { childMetadata } from '../names.ts';
import { done, nonBlocking, type StepOutcome } from '../engine/outcome.ts';
import type { StepContext } from '../engine/context.ts';
import type { AirflowImage } from '../pod/base.ts';
import { podInputs } from '../pod/airflow-pod.ts';
import { jobPod } from '../components/pods.ts';
import { finishPod } from '../children/workload.ts';

const day = 24 * 3600;

/** Schedules the removal of old history. A failed run shows until a later one succeeds, and stops nothing. */
export async function cleanup(step: StepContext, { image }: { image: AirflowImage }): Promise<StepOutcome> {
  const { cluster, controller } = step;
  const { cleanup: wanted, external } = cluster.spec.database;
  if (external && !wanted)
    return done(
      'HistoryKept',
      'Nothing is removed from your own database unless you set spec.database.cleanup.',
    );
  const { schedule, retentionDays } = wanted ?? defaultCleanup;
  const metadata = childMetadata(cluster, 'cleanup', 'cleanup');
  const template = await finishPod(step, jobPod(podInputs(step, image), 'cleanup'));
  const cronJob = await step.apply(cronJobs, {
    metadata,
    spec: {
      schedule,
      timeZone: 'Etc/UTC',
      suspend: cluster.spec.pause,
      concurrencyPolicy: 'Forbid',
      jobTemplate: {
        metadata: { labels: metadata.labels },
        spec: { backoffLimit: 0, activeDeadlineSeconds: day / 2, ttlSecondsAfterFinished: day, template },
      },
    },
  });

  const last = controller.children
    .of(cronJob, jobs)
    .filter((job) => jobState(job) !== 'running')
    .toSorted(
      (a, b) =>
        Date.parse(a.metadata.creationTimestamp ?? '') - Date.parse(b.metadata.creationTimestamp ?? ''),
    )
    .at(-1);
  if (last && jobState(last) === 'failed')
    return nonBlocking('CleanupFailed', jobFailure(step, 'cleanup', last));
  const before = findCondition(cluster, 'HistoryCleaned');
  if (!last && before?.reason === 'CleanupFailed') return nonBlocking(before.reason, before.message);
  return done(
    'CleanupScheduled',
    `History older than ${retentionDays} days is removed on the schedule "${schedule}".`,
  );
}
