import { z } from 'zod';
import { time } from '../fields.ts';

/** How many backups a status lists. */
export const maxListedBackups = 10;

export const backupSummary = z.strictObject({
  name: z.string().describe('What `restoreFrom.backup` takes.'),
  finishedAt: time.describe('When it was whole.'),
  size: z.int().describe('Its size in the bucket, in bytes.'),
  airflowVersion: z.string().describe('The Airflow version whose schema it has.'),
  cause: z.string().describe('Why it was taken: `schedule`, `request` or `upgrade`.'),
});

export const backupsStatus = z.strictObject({
  newest: z
    .array(backupSummary)
    .optional()
    .describe(`Up to ${maxListedBackups} whole backups, the newest first, as the last one found the bucket.`),
  location: z.string().optional().describe('The bucket and folder that hold them, as `s3://BUCKET/FOLDER`.'),
  lastRequest: z
    .strictObject({
      id: z.string().describe('The value of the annotation `plenum.dev/backup-request`.'),
      backup: z.string().optional().describe('The backup that it made.'),
      failure: z.string().optional().describe('Why it made none.'),
    })
    .optional()
    .describe('How the last request for a backup ended.'),
});

export type BackupSummary = z.output<typeof backupSummary>;
export type BackupsStatus = z.output<typeof backupsStatus>;
