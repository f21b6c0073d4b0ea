import { z } from 'zod';
import { backupSummary, type BackupsStatus } from '../../api/airflow/backups.ts';
import { defaultBackup } from '../../api/airflow/database.ts';
import { digest } from '../../kube/digest.ts';
import type { Job, Pod } from '../../kube/objects.ts';
import { jobs, serviceAccounts } from '../../kube/resources.ts';
import { resolveLocation } from '../../storage/location.ts';
import { refreshJobPods, jobFailure, jobPods, jobState, jobTtlSeconds, reportOf } from '../children/job.ts';
import { childMetadata, childName, labelsOf } from '../names.ts';
import { done, stalled, waiting, type StepOutcome } from '../engine/outcome.ts';
import type { StepContext } from '../engine/context.ts';
import { backupPod } from './pods.ts';
import { podsProblem } from '../children/rollout.ts';
import { provideBucket } from '../buckets/provide.ts';
import { finishPod } from '../children/workload.ts';
import { requireDirectConnection } from '../database/external.ts';

export interface BackupRequest {
  /** Recorded with the backup: `schedule`, `request` or `upgrade`. */
  cause: string;
  /** The version whose schema the database has. */
  airflowVersion: string;
}

/**
 * Takes one backup for each `occasion`, to the platform's store if the spec names no place. Its value is the backup's name.
 * Record that in the status: the Job expires 10 minutes after it ends, and a call after that takes another.
 */
export async function takeBackup(
  step: StepContext,
  order: BackupRequest & { occasion: string },
): Promise<StepOutcome<string>> {
  const { cluster } = step;
  const name = `${childName(cluster, 'backup')}-${digest([order.cause, order.occasion], 6)}`;
  const job =
    step.child(jobs, name) ??
    (await step.apply(jobs, {
      metadata: { name, labels: labelsOf(cluster, 'backup') },
      spec: { ...(await backupJobSpec(step, order)), ttlSecondsAfterFinished: jobTtlSeconds },
    }));
  await refreshJobPods(step, 'backup', job);

  const pods = jobPods(step, 'backup', job);
  const report = latestReport(pods);
  if (report) {
    const status = { backups: withReport(cluster.status?.backups, report) };
    return {
      ...done('BackedUp', `The backup "${report.backup.name}" is whole.`),
      value: report.backup.name,
      status,
    };
  }
  const state = jobState(job);
  if (state === 'failed') return stalled('BackupFailed', jobFailure(step, 'backup', job));
  if (state === 'succeeded' && pods.length === 0)
    return stalled('BackupFailed', `The pod of the Job ${name} was deleted before it could name its backup.`);
  return podsProblem(pods) ?? waiting('BackingUp', 'Taking a backup.');
}

/** Also makes what the Job needs: its bucket and its account. */
export async function backupJobSpec(
  step: StepContext,
  { cause, airflowVersion }: BackupRequest,
): Promise<NonNullable<Job['spec']>> {
  const { cluster, controller } = step;
  const { storage, keep } = cluster.spec.database.backup ?? defaultBackup;
  await requireDirectConnection(step);
  const bucket = await provideBucket(step, 'backups', storage);
  await resolveLocation(bucket, step.readSecret);
  // Not in any step's inventory, since several steps take backups.
  await controller.children.apply(cluster, serviceAccounts, {
    metadata: {
      ...childMetadata(cluster, 'backup', 'backup'),
      annotations: cluster.spec.serviceAccountAnnotations?.backup,
    },
  });

  const { namespace = '', name, uid = '' } = cluster.metadata;
  const order = {
    verb: 'upload',
    bucket,
    cluster: { namespace, name, uid },
    airflowVersion,
    cause,
    keep,
  } as const;
  const template = await finishPod(step, backupPod({ cluster, settings: controller.settings }, order));
  return { backoffLimit: 1, activeDeadlineSeconds: 12 * 3600, template };
}

// The API server would refuse the whole status for one bad time.
const summary = backupSummary.extend({ finishedAt: z.iso.datetime() });
const uploadReport = z.object({
  backup: summary,
  location: z.string(),
  newest: z.array(summary),
  pruneFailure: z.string().optional(),
});

type Report = z.output<typeof uploadReport>;

export function latestReport(pods: Pod[]): Report | undefined {
  return pods
    .flatMap((pod) => reportOf(pod, uploadReport) ?? [])
    .toSorted((a, b) => Date.parse(a.backup.finishedAt) - Date.parse(b.backup.finishedAt))
    .at(-1);
}

/** Returns the same status if it knows of a later backup. */
export function withReport(
  status: BackupsStatus | undefined,
  report: Report | undefined,
): BackupsStatus | undefined {
  const known = status?.newest?.[0]?.finishedAt;
  if (!report || (known && Date.parse(known) >= Date.parse(report.backup.finishedAt))) return status;
  return { ...status, newest: report.newest, location: report.location };
}
