import { readInput } from '../children/revision.ts';
import type { StepContext } from '../engine/context.ts';
import { Halt, waiting } from '../engine/outcome.ts';
import type { Executor } from '../executors/executor.ts';
import type { TaskLogs } from '../logs/step.ts';
import { componentKeys } from '../names.ts';
import { podInputs } from '../pod/airflow-pod.ts';
import type { AirflowImage, PodPart } from '../pod/base.ts';
import { inputsOf } from '../pod/inputs.ts';
import { stepReasons } from '../reasons.ts';
import { componentPod } from './pods.ts';

interface Needs {
  /** By default, the one that runs. */
  image: AirflowImage | undefined;
  confined: true | undefined;
  logs: TaskLogs | undefined;
  logins: PodPart;
  executor: Executor;
}

/**
 * Halts if the components step would refuse the pods' settings, or wait for something that they read. Airflow could
 * then be stopped, but not started again.
 */
export async function checkPodSettings(
  step: StepContext,
  { image, confined, logs, logins, executor }: Needs,
): Promise<void> {
  if (!confined) throw new Halt(waiting(stepReasons.Waiting, 'Waiting for DagAuthorsConfined.'));
  const base = step.cluster.status?.image ?? '';
  const inputs = { ...(await podInputs(step, image ?? { reference: base, base })), logs: logs?.pods };
  const pods = [
    ...componentKeys.map((key) => componentPod(inputs, key, { scheduler: executor.schedulerPart, logins })),
    ...executor.templates(inputs),
  ];
  // Only what the spec names must be there already. Plenum may have yet to make the rest.
  const spec = JSON.stringify(step.cluster.spec);
  const usersOwn = pods.flatMap((pod) => inputsOf(pod.spec)).filter(({ name }) => spec.includes(`"${name}"`));
  for (const input of usersOwn) await readInput(step, input);
}
