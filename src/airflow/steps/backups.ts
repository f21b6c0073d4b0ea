import type { BackupsStatus } from '../../api/airflow/backups.ts';
import { annotations, componentOf } from '../../api/labels.ts';
import { findCondition } from '../../kube/conditions.ts';
import type { CronJob, Job } from '../../kube/objects.ts';
import { cronJobs, jobs, serviceAccounts } from '../../kube/resources.ts';
import { backupJobSpec, latestReport, takeBackup, withReport } from '../database/take-backup.ts';
import { explained } from '../explain.ts';
import { jobFailure, jobState } from '../job.ts';
import { childMetadata, childName } from '../names.ts';
import { done, noted, type Outcome } from '../outcome.ts';
import type { Pass } from '../pass.ts';
import type { Volume } from './database.ts';

/** Schedules backups, takes those that are asked for, and lists them. No failure here holds the cluster back. */
export async function backups(pass: Pass, _needs: { volume: Volume; schema: string }): Promise<Outcome> {
  const before = pass.cluster.status?.backups;
  const lastRequest = await answerRequest(pass);
  // Only now, so that the list has the backup that the answer names.
  const report = latestReport(pass.pods('backup'));
  const listed = withReport(before, report);
  const status = { backups: lastRequest ? { ...listed, lastRequest } : listed };

  let cronJob: CronJob | undefined;
  try {
    cronJob = await applySchedule(pass);
  } catch (error) {
    return { ...explained(error), is: 'noted', status };
  }
  if (!cronJob) await removeIdleAccount(pass);

  const [newest] = listed?.newest ?? [];
  const failed = lastFailedJob(pass, cronJob, newest?.finishedAt);
  if (failed) return { ...noted('BackupFailed', jobFailure(pass, 'backup', failed)), status };
  // Trouble shows until a later backup has none, even after its Job has expired.
  const condition = findCondition(pass.cluster, 'BackedUp');
  if (listed === before && (condition?.reason === 'BackupFailed' || condition?.reason === 'PruneFailed'))
    return { ...noted(condition.reason, condition.message), status };
  if (listed !== before && report?.pruneFailure)
    return {
      ...noted('PruneFailed', `The backup is whole, but old ones stay. ${report.pruneFailure}`),
      status,
    };

  const outcome = newest
    ? done('BackedUp', `The newest backup is "${newest.name}".`)
    : cronJob
      ? done('BackupsScheduled', 'No backup has been taken yet. `plenum backup` takes one now.')
      : done('NoBackups', 'No backups are scheduled. Set spec.database.backup.schedule to have them.');
  return { ...outcome, status };
}

/** Returns how the latest request ended, at the moment when it does. */
async function answerRequest(pass: Pass): Promise<BackupsStatus['lastRequest']> {
  const { metadata, status } = pass.cluster;
  const id = metadata.annotations?.[annotations.backupRequest];
  if (!id || id === status?.backups?.lastRequest?.id || !status?.version) return undefined;
  try {
    const { is, value, message } = await takeBackup(pass, {
      cause: 'request',
      occasion: id,
      airflowVersion: status.version,
    });
    if (is === 'waiting') return undefined;
    return value ? { id, backup: value } : { id, failure: message };
  } catch (error) {
    return { id, failure: explained(error).message };
  }
}

async function applySchedule(pass: Pass): Promise<CronJob | undefined> {
  const { spec, status } = pass.cluster;
  const schedule = spec.database.backup?.schedule;
  if (!schedule || !status?.version) return undefined;
  const metadata = childMetadata(pass.cluster, 'backup', 'backup');
  const job = await backupJobSpec(pass, { cause: 'schedule', airflowVersion: status.version });
  return pass.apply(cronJobs, {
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

async function removeIdleAccount(pass: Pass): Promise<void> {
  const { cluster, world } = pass;
  if (cluster.status?.upgrade || world.children.of(cluster, jobs).some(isBackup)) return;
  await pass.remove(serviceAccounts, childName(cluster, 'backup'));
}

const isBackup = (job: Job): boolean => componentOf(job) === 'backup';

/** The last to fail, if no backup has succeeded since. */
function lastFailedJob(
  { cluster, world }: Pass,
  cronJob: CronJob | undefined,
  lastSuccess = '',
): Job | undefined {
  const failedAt = (job: Job): number =>
    Date.parse(findCondition(job, 'Failed')?.lastTransitionTime ?? job.metadata.creationTimestamp ?? '');
  return [cluster, ...(cronJob ? [cronJob] : [])]
    .flatMap((owner) => world.children.of(owner, jobs))
    .filter((job) => isBackup(job) && jobState(job) === 'failed')
    .filter((job) => !lastSuccess || failedAt(job) > Date.parse(lastSuccess))
    .toSorted((a, b) => failedAt(a) - failedAt(b))
    .at(-1);
}
