import { z } from 'zod';
import { time } from '../fields.ts';

export const maxListedTasks = 20;

export const drainStatus = z.strictObject({
  startedAt: time.describe('When the wait began.'),
  deadline: time.describe('When the tasks that still run are stopped.'),
  tasks: z.array(z.string()).describe(`Up to ${maxListedTasks} of them, as \`DAG.TASK\`.`),
});

export const deletionStatus = z.strictObject({
  settledAt: time.describe('When it was settled.'),
  backup: z.string().optional().describe('The last backup.'),
  keepsDatabase: z
    .boolean()
    .describe('The database stays, because it is retained, your own, or not backed up.'),
});

export type DeletionStatus = z.output<typeof deletionStatus>;
