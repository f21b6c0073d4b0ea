import { z } from 'zod';
import { time } from '../fields.ts';

const message = z.string().describe('The cause, as the condition shows it.');

export const failuresStatus = z.strictObject({
  backup: z
    .strictObject({
      reason: z.enum(['BackupFailed', 'PruneFailed']).describe('The reason of the condition `BackedUp`.'),
      message,
      newestBackup: z
        .string()
        .optional()
        .describe('The newest backup at the time. A newer one clears the failure.'),
    })
    .optional()
    .describe('The last backup failed, or could not delete old ones.'),
  cleanup: z.strictObject({ message }).optional().describe('The last cleanup failed.'),
  databaseCheck: z
    .strictObject({
      job: z.string().describe('The Job that tried the login. Its retries have the same name.'),
      reason: z.string().describe('The reason of the condition `DatabaseReady`.'),
      message,
    })
    .optional()
    .describe('The last check of the external database failed.'),
  databaseLost: z
    .strictObject({
      message,
      halfMigrated: z
        .boolean()
        .optional()
        .describe('A failed upgrade left its tables, which a restore replaces.'),
      database: z
        .string()
        .optional()
        .describe('A digest of the address of your own database. Another is tried anew.'),
    })
    .optional()
    .describe(
      'The database no longer holds the cluster’s history. Airflow stays stopped until a person acts.',
    ),
  backupsLost: z
    .strictObject({ since: time.describe('When the operator noticed.') })
    .optional()
    .describe('The cluster’s backups have vanished from their bucket, and no new one is there yet.'),
  databaseOutage: z
    .strictObject({ since: time.describe('When the operator learned of it.') })
    .optional()
    .describe('The DAG server can’t reach the database.'),
});

export type FailuresStatus = z.output<typeof failuresStatus>;
