import { timestamp } from '../../kube/clock.ts';
import type { PodTemplate } from '../../kube/objects.ts';
import type { BackupRequest } from '../backups/take-backup.ts';
import { runJob } from '../children/job.ts';
import type { Database } from '../database/step.ts';
import type { StepContext } from '../engine/context.ts';
import { waiting, type StepOutcome } from '../engine/outcome.ts';
import { stepReasons } from '../reasons.ts';
import { migrationReasons } from './reasons.ts';

/** What an upgrade needs of other features. */
export interface UpgradeNeeds {
  database: Database;
  checkBackupSettings: (step: StepContext, request: BackupRequest) => Promise<void>;
  takeBackup: (step: StepContext, request: BackupRequest & { id: string }) => Promise<StepOutcome<string>>;
  stopAirflow: (step: StepContext, since: number) => Promise<StepOutcome | undefined>;
}

interface Upgrade {
  from: string;
  to: string;
  trial: PodTemplate;
}

/** Tries the new image, drains and stops Airflow, and takes a backup. Returns undefined once the migration may begin. */
export async function prepareUpgrade(
  step: StepContext,
  { database, checkBackupSettings, takeBackup, stopAirflow }: UpgradeNeeds,
  { from, to, trial }: Upgrade,
): Promise<StepOutcome | undefined> {
  const begun = step.cluster.status?.upgrade;
  const backupRequest = { database, cause: 'upgrade', airflowVersion: from };
  if (begun?.to !== to) {
    // Check the backup's settings and the new image while the old version still serves.
    await checkBackupSettings(step, backupRequest);
    const whileRunning = waiting(migrationReasons.CheckingImage, `Trying the image of Airflow ${to}.`);
    const unchecked = await runJob(step, {
      role: 'migration',
      cause: to,
      template: trial,
      whileRunning,
    });
    if (unchecked) return unchecked;
    const upgrade = { startedAt: timestamp(step.controller.clock.now()), ...begun, to };
    return { ...waiting(stepReasons.Draining, `The upgrade to ${to} begins.`), status: { upgrade } };
  }
  if (begun.backup) return undefined;

  const unstopped = await stopAirflow(step, Date.parse(begun.startedAt));
  if (unstopped) return { ...unstopped, message: `Upgrading to ${to}. ${unstopped.message}` };

  const { value: backup, ...outcome } = await takeBackup(step, { ...backupRequest, id: begun.startedAt });
  if (backup) {
    const status = { ...outcome.status, upgrade: { ...begun, backup } };
    return { ...waiting(migrationReasons.Migrating, outcome.message), status };
  }
  if (outcome.is !== 'stalled') return outcome;
  const remedy = `Airflow is stopped and nothing was migrated. It is tried again in 10 minutes; set spec.version back to ${from} to give up.`;
  return { ...outcome, message: `${outcome.message} ${remedy}` };
}
