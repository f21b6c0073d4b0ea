import { z } from 'zod';
import { time } from '../fields.ts';

export const upgradeStatus = z.strictObject({
  to: z.string().describe('The version that the cluster is moving to.'),
  startedAt: time.describe('When it began to wait for running tasks. They have `drainTimeout` from then.'),
  awaited: z
    .array(z.string())
    .optional()
    .describe('The ids of the tasks that ran then, and still do. Airflow schedules until none is left.'),
  backup: z.string().optional().describe('The backup that was taken once it had stopped.'),
  failed: z.boolean().optional().describe('The migration failed, and may have changed part of the schema.'),
});

export type UpgradeStatus = z.output<typeof upgradeStatus>;
