import { z } from 'zod';
import type { ExternalDatabase } from '../../api/airflow/database.ts';
import { Fault, type FaultReason } from '../../fault.ts';
import { own } from '../../kube/json.ts';
import { checkReasons, type CheckFailure, type CheckReport } from '../../programs/database-job/protocol.ts';
import { jobFailure, jobPods, jobState, reportOf, startJob } from '../children/job.ts';
import { finishPod } from '../children/revision.ts';
import { podsProblem } from '../children/rollout.ts';
import { StepContext } from '../engine/context.ts';
import { Halt, outcomeOfFault, stalled, waiting, type StepOutcome } from '../engine/outcome.ts';
import { stepReasons } from '../reasons.ts';
import { checkPod } from './pods.ts';
import { databaseStepReasons } from './reasons.ts';

/** A failed check is deleted this soon, and so tried again. */
const limits = { backoffLimit: 0, ttlSecondsAfterFinished: 20 };

const checkReport: z.ZodType<CheckReport> = z.object({ pooled: z.boolean() });
const checkFailure: z.ZodType<CheckFailure> = z.object({ reason: z.string(), message: z.string() });

/** Tries the user's login in a Job. Halts the step until that has passed. */
export async function checkLogin(
  step: StepContext,
  external: ExternalDatabase,
  { isFirst }: { isFirst: boolean },
): Promise<CheckReport> {
  const { cluster, controller } = step;
  const { completed, failures } = cluster.status ?? {};
  const firstContact = isFirst && !completed?.migration && !cluster.spec.database.restoreFrom;
  const template = await finishPod(
    step,
    checkPod({ cluster, settings: controller.settings }, external, { firstContact }),
  );
  const cause = failures?.databaseOutage?.since ?? 'login';
  const job = await startJob(step, { role: 'database', cause, template }, limits);
  const pods = jobPods(step, 'database', job);

  const [report] = pods.flatMap((pod) => reportOf(pod, checkReport) ?? []);
  if (report) return report;
  const [failure] = pods.flatMap((pod) => reportOf(pod, checkFailure) ?? []);
  if (failure) {
    const databaseCheck = { job: job.metadata.name, ...failure };
    throw new Halt({ ...outcomeOfFailure(failure), status: { failures: { databaseCheck } } });
  }
  if (jobState(job) === 'failed')
    throw new Halt(stalled(stepReasons.JobFailed, jobFailure(step, 'database', job)));

  // While the same check is retried, the condition keeps showing why it failed.
  const earlier = failures?.databaseCheck?.job === job.metadata.name ? failures.databaseCheck : undefined;
  throw new Halt(
    podsProblem(pods) ??
      (earlier
        ? outcomeOfFailure(earlier)
        : waiting(databaseStepReasons.Connecting, 'Trying the login to your own database.')),
  );
}

function outcomeOfFailure({ reason, message }: CheckFailure): StepOutcome {
  return outcomeOfFault(new Fault(own<FaultReason>(checkReasons, reason) ?? stepReasons.JobFailed, message));
}
