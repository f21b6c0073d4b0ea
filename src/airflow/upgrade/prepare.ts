import { labels } from '../../api/labels.ts';
import { timestamp } from '../../kube/clock.ts';
import type { PodTemplate } from '../../kube/objects.ts';
import { deployments } from '../../kube/resources.ts';
import { backupJobSpec, takeBackup } from '../backups/take-backup.ts';
import { runJob } from '../children/job.ts';
import { airflowComponents, childName, componentKeys } from '../names.ts';
import { waiting, type StepOutcome } from '../engine/outcome.ts';
import type { StepContext } from '../engine/context.ts';
import { shortenGracePeriod, pauseStage } from '../lifecycle/drain.ts';

export interface Upgrade {
  from: string;
  to: string;
  /** A pod that succeeds if the new image can be pulled and holds that version. */
  trial: PodTemplate;
}

/** Tries the new image, drains and stops Airflow, and takes a backup. Returns nothing once the migration may begin. */
export async function prepareUpgrade(
  step: StepContext,
  { from, to, trial }: Upgrade,
): Promise<StepOutcome | undefined> {
  const begun = step.cluster.status?.upgrade;
  const backupOrder = { cause: 'upgrade', airflowVersion: from };
  if (begun?.to !== to) {
    // What can fail is tried while the old version still serves.
    await backupJobSpec(step, backupOrder);
    const whileRunning = waiting('CheckingImage', `Trying the image of Airflow ${to}.`);
    const untried = await runJob(step, { role: 'migration', cause: to, template: trial, whileRunning });
    if (untried) return untried;
    const upgrade = { startedAt: timestamp(step.controller.clock.now()), ...begun, to };
    return { ...waiting('Draining', `The upgrade to ${to} begins.`), status: { upgrade } };
  }
  if (begun.backup) return undefined;

  const unstopped = await stopAirflow(step, Date.parse(begun.startedAt));
  if (unstopped) return { ...unstopped, message: `Upgrading to ${to}. ${unstopped.message}` };

  const { value: backup, ...outcome } = await takeBackup(step, { ...backupOrder, occasion: begun.startedAt });
  if (backup) {
    const status = { ...outcome.status, upgrade: { ...begun, backup } };
    return { ...waiting('Migrating', outcome.message), status };
  }
  if (outcome.is !== 'stalled') return outcome;
  const wayBack = `Airflow is stopped and nothing was migrated. It is tried again in 10 minutes; set spec.version back to ${from} to give up.`;
  return { ...outcome, message: `${outcome.message} ${wayBack}` };
}

/** The old pods' templates can't be built again, so the Deployments are scaled as they stand. */
async function stopAirflow(step: StepContext, since: number): Promise<StepOutcome | undefined> {
  const { cluster, controller } = step;
  const drain = pauseStage(step, since);
  const running = componentKeys
    .filter((key) => drain.stops(key))
    .flatMap((key) => step.child(deployments, childName(cluster, airflowComponents[key])) ?? [])
    .filter(({ spec }) => spec?.replicas !== 0);
  await Promise.all([
    ...running.map(({ metadata }) =>
      controller.client.patch(deployments, metadata, { spec: { replicas: 0 } }),
    ),
    controller.children.prune(cluster, ({ metadata }) => metadata.labels?.[labels.workerGroup] !== undefined),
    ...drain.overdue.map((pod) => shortenGracePeriod(controller, pod)),
  ]);
  return drain.stopped ? undefined : drain.outcome;
}
