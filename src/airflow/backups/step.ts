import type { BackupsStatus } from '../../api/airflow/backups.ts';
import { annotations, componentOf } from '../../api/labels.ts';
import { findCondition } from '../../kube/conditions.ts';
import type { CronJob, Job } from '../../kube/objects.ts';
import { cronJobs, jobs, serviceAccounts } from '../../kube/resources.ts';
import { jobFailure, jobState } from '../children/job.ts';
import type { Database } from '../database/step.ts';
import type { StepContext } from '../engine/context.ts';
import { outcomeOrThrow } from '../engine/errors.ts';
import { done, nonBlocking, type StepOutcome } from '../engine/outcome.ts';
import { childMetadata, childName } from '../names.ts';
import { currentFailure } from './failure.ts';
import { backupReasons } from './reasons.ts';
import { backupJobSpec, latestReport, takeBackup, withReport } from './take-backup.ts';

/** Schedules backups, takes those that are asked for, and lists them. No failure here holds the cluster back. */
export async function backups(
  step: StepContext,
  { database }: { database: Database; schema: string },
): Promise<StepOutcome> {
  const before = step.cluster.status?.backups;
  const lastRequest = await answerRequest(step, database);
  // Read after the request is answered, so that the list has the backup that the answer names.
  const report = latestReport(step.pods('backup'));
  const listed = withReport(before, report);
  const status = { backups: lastRequest ? { ...listed, lastRequest } : listed };

  let cronJob: CronJob | undefined;
  try {
    cronJob = await applySchedule(step, database);
  } catch (error) {
    return { ...outcomeOrThrow(error), is: 'nonBlocking', status };
  }
  if (!cronJob) await removeIdleAccount(step);

  const [newest] = listed?.newest ?? [];
  const failedJob = lastFailedJob(step, cronJob, newest?.finishedAt);
  const failure = currentFailure({
    stored: step.cluster.status?.failures?.backup,
    newestBackup: newest?.name,
    jobError: failedJob && jobFailure(step, 'backup', failedJob),
    pruneError: listed === before ? undefined : report?.pruneFailure,
  });
  const outcome = failure
    ? nonBlocking(backupReasons[failure.reason], failure.message)
    : newest
      ? done(backupReasons.BackedUp, `The newest backup is "${newest.name}".`)
      : cronJob
        ? done(backupReasons.BackupsScheduled, 'No backup has been taken yet. `plenum backup` takes one now.')
        : done(
            backupReasons.NoBackups,
            'No backups are scheduled. Set spec.database.backup.schedule to have them.',
          );
  return { ...outcome, status: { ...status, failures: { backup: failure } } };
}

/** Runs the backup that the annotation asks for. Returns its result once, in the reconcile in which it ends. */
async function answerRequest(step: StepContext, database: Database): Promise<BackupsStatus['lastRequest']> {
  const { metadata, status } = step.cluster;
  const id = metadata.annotations?.[annotations.backupRequest];
  if (!id || id === status?.backups?.lastRequest?.id || !status?.version) return undefined;
  try {
    const { is, value, message } = await takeBackup(step, {
      database,
      cause: 'request',
      id,
      airflowVersion: status.version,
    });
    if (is === 'waiting') return undefined;
    return value ? { id, backup: value } : { id, failure: message };
  } catch (error) {
    return { id, failure: outcomeOrThrow(error).message };
  }
}

async function applySchedule(step: StepContext, database: Database): Promise<CronJob | undefined> {
  const { spec, status } = step.cluster;
  const schedule = spec.database.backup?.schedule;
  if (!schedule || !status?.version) return undefined;
  const metadata = childMetadata(step.cluster, 'backup', 'backup');
  const job = await backupJobSpec(step, { database, cause: 'schedule', airflowVersion: status.version });
  return step.apply(cronJobs, {
    metadata,
    spec: {
      schedule,
      timeZone: 'Etc/UTC',
      concurrencyPolicy: 'Forbid',
      successfulJobsHistoryLimit: 1,
      jobTemplate: {
        metadata: { labels: metadata.labels },
        spec: { ...job, ttlSecondsAfterFinished: 24 * 3600 },
      },
    },
  });
}

async function removeIdleAccount(step: StepContext): Promise<void> {
  const { cluster, controller } = step;
  if (cluster.status?.upgrade || controller.children.of(cluster, jobs).some(isBackup)) return;
  await step.remove(serviceAccounts, childName(cluster, 'backup'));
}

const isBackup = (job: Job): boolean => componentOf(job) === 'backup';

/** The backup Job that failed last, if no backup has succeeded since. */
function lastFailedJob(
  { cluster, controller }: StepContext,
  cronJob: CronJob | undefined,
  lastSuccess = '',
): Job | undefined {
  const failedAt = (job: Job): number =>
    Date.parse(findCondition(job, 'Failed')?.lastTransitionTime ?? job.metadata.creationTimestamp ?? '');
  return [cluster, ...(cronJob ? [cronJob] : [])]
    .flatMap((owner) => controller.children.of(owner, jobs))
    .filter((job) => isBackup(job) && jobState(job) === 'failed')
    .filter((job) => !lastSuccess || failedAt(job) > Date.parse(lastSuccess))
    .toSorted((a, b) => failedAt(a) - failedAt(b))
    .at(-1);
}
