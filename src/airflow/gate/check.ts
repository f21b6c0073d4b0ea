import { dagSourcesOf } from '../../api/airflow/dags.ts';
import { defaultGate } from '../../api/airflow/gate.ts';
import { durationMs } from '../../api/fields.ts';
import type { Pod } from '../../kube/objects.ts';
import { podProblem } from '../../kube/pod-problem.ts';
import type { PendingCheck } from '../../programs/dag-server/protocol.ts';
import type { DagServerLink } from '../dags/watches.ts';
import type { StepContext } from '../engine/context.ts';
import { retryMs, unavailable } from './delays.ts';
import { baseState, hasEnded, noteOf, type Bench, type GatePods } from './pods.ts';
import type { StepOutcome } from '../engine/outcome.ts';

/** A pod keeps its own time. This much later, the operator takes it for frozen. */
const overdueMs = 2 * 60_000;

export interface Progress {
  delay?: StepOutcome | undefined;
  dueAt?: number;
}

/** Sees to it that a pod works on the check. The pod reports to the DAG server itself, unless it can't. */
export async function advance(
  step: StepContext,
  { link, pods, bench }: { link: DagServerLink; pods: GatePods; bench: Bench },
  check: PendingCheck,
): Promise<Progress> {
  const now = step.controller.clock.now();
  const { environment, newPackages } = bench;
  const fail = async (message: string): Promise<Progress> => {
    await link.report(check.id, { environment, newPackages, problems: [{ message }] });
    return {};
  };
  let pod = pods.keep(check.id, environment) ?? (await pods.start(check.id, bench));
  const ended = baseState(pod)?.terminated;
  if (ended?.reason === 'OOMKilled')
    return fail(
      'The check ran out of memory. Use less, or raise the limit in components.dagProcessor.resources.',
    );

  if (hasEnded(pod)) {
    // After a good end, the report is about to show in the server's status.
    const failure = ended?.exitCode === 0 ? undefined : (troubleOf(pod) ?? 'Its pod was stopped.');
    const retryAt = Date.parse(ended?.finishedAt ?? noteOf(pod, 'assignedAt') ?? '') + retryMs;
    if (now < retryAt) return { delay: failure ? unavailable(failure) : undefined, dueAt: retryAt };
    await pods.remove(pod);
    pod = await pods.start(check.id, bench, failure);
  }
  if (check.pod !== pod.metadata.name)
    await link.assign(check.id, { pod: pod.metadata.name, environment, newPackages });

  const { timeout } =
    dagSourcesOf(step.cluster).find(({ name }) => name === check.source)?.spec.gate ?? defaultGate;
  const times = [baseState(pod)?.running?.startedAt, noteOf(pod, 'assignedAt')].map((time) =>
    Date.parse(time ?? ''),
  );
  // NaN until it runs.
  const deadline = Math.max(...times) + durationMs(timeout) + overdueMs;
  if (now >= deadline) return fail(`The check took longer than gate.timeout, which is ${timeout}.`);
  const trouble = troubleOf(pod) ?? noteOf(pod, 'lastFailure');
  return { delay: trouble ? unavailable(trouble) : undefined, dueAt: deadline || Infinity };
}

function troubleOf(pod: Pod): string | undefined {
  return pod.status?.message ?? podProblem(pod)?.message;
}
