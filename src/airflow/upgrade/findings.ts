// Why a migration stopped before it changed anything. python/plenum_airflow/jobs/existing_database.py is the other side.
import { z } from 'zod';
import type { Job } from '../../kube/objects.ts';
import { defaultLimits, jobPods, reportOf } from '../children/job.ts';
import type { StepContext } from '../engine/context.ts';

const finding = z.union([
  /** The schema needs migrating, and there is no backup yet. */
  z.object({ olderVersion: z.string().regex(/^\d+\.\d+\.\d+[-+.\w]{0,40}$/) }),
  /** The cluster had history that this database doesn't hold, or an earlier cluster's upgrade broke it. */
  z.object({
    loss: z.enum([
      'The database is empty.',
      'The database was replaced by another.',
      'The database is half migrated.',
    ]),
    halfMigrated: z.boolean().optional(),
  }),
]);

const findingExitCode = 3;

/** A finding would be the same at another try. */
export const migrationLimits = {
  ...defaultLimits,
  podFailurePolicy: {
    rules: [
      {
        action: 'FailJob',
        onExitCodes: { containerName: 'base', operator: 'In', values: [findingExitCode] },
      },
    ],
  },
};

export function findingOf(step: StepContext, job: Job): z.output<typeof finding> | undefined {
  return jobPods(step, 'migration', job).flatMap((pod) => reportOf(pod, finding) ?? [])[0];
}
