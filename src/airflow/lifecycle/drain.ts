import { timestamp } from '../../kube/clock.ts';
import type { Pod } from '../../kube/objects.ts';
import { hasFinished } from '../../kube/pod-state.ts';
import { pods } from '../../kube/resources.ts';
import type { ControllerContext, StepContext } from '../engine/context.ts';
import { paused, waiting, type StepOutcome } from '../engine/outcome.ts';
import { airflowComponents, type Component, type ComponentKey } from '../names.ts';
import { phaseReasons, stepReasons } from '../reasons.ts';
import { drainReasons } from './reasons.ts';

const drainMs = 10 * 60_000;

/** The state of a drain, during which no new task may start. */
export interface DrainState {
  stops: (part: ComponentKey | 'workers' | 'broker') => boolean;
  outcome: StepOutcome;
  /** Pods whose tasks have run out of time. */
  overdue: Pod[];
  /** When the pause began, if the drain is for one. */
  pausedAt?: string;
}

/** Drains Airflow if the spec pauses it or leaves Celery. The caller scales down what `stops` names. */
export async function drainIfNeeded(step: StepContext): Promise<DrainState | undefined> {
  const { cluster, controller } = step;
  const pausedAt = cluster.status?.pausedAt ?? timestamp(controller.clock.now());
  const drain = cluster.spec.pause
    ? { ...drainAll(step, Date.parse(pausedAt)), pausedAt }
    : drainCelery(step);
  await Promise.all((drain?.overdue ?? []).map((pod) => shortenGracePeriod(controller, pod)));
  return drain;
}

/** Leaves out finished pods: an evicted pod's object stays long after its Deployment has replaced it. */
function alive(step: StepContext, component: Component): Pod[] {
  return step.pods(component).filter((pod) => !hasFinished(pod));
}

/** The scheduler stops first, so that no task starts. The rest stay for as long as running tasks need them. */
export function drainAll(step: StepContext, since: number): DrainState {
  const leftMs = since + drainMs - step.controller.clock.now();
  const running = [...alive(step, 'task'), ...alive(step, 'worker')];

  // A scheduler that is shutting down may still start one.
  if ((running.length > 0 || alive(step, 'scheduler').length > 0) && leftMs > 0) {
    const message = `No new task starts. Waiting up to 10 minutes for those in ${running.length} pods to end.`;
    const outcome = { ...waiting(stepReasons.Draining, message), requeueAfterMs: leftMs };
    return { stops: (part) => part === 'scheduler' || part === 'workers', outcome, overdue: [] };
  }
  const stopping =
    running.length > 0 ||
    Object.values(airflowComponents).some((component) => alive(step, component).length > 0);
  const outcome = stopping
    ? waiting(drainReasons.Stopping, 'Airflow is stopping.')
    : paused(
        phaseReasons.Paused,
        'Airflow is stopped, and its data is kept. Clear spec.pause to start it again.',
      );
  return {
    // The broker stays for 10 minutes, so that queued tasks survive a short pause. Later their tokens have expired.
    stops: (part) => (part === 'broker' ? leftMs <= 0 : part !== 'apiServer' || running.length === 0),
    outcome: { ...outcome, requeueAfterMs: leftMs > 0 ? leftMs : undefined },
    overdue: running,
  };
}

/** The Kubernetes executor would find no pod for a task that a Celery worker still runs, and start it again. */
function drainCelery(step: StepContext): DrainState | undefined {
  const workers = step.cluster.spec.executor?.celery ? [] : alive(step, 'worker');
  if (workers.length === 0) return undefined;
  const now = step.controller.clock.now();
  const leftMs = Math.min(now, ...workers.map(stoppingSince)) + drainMs - now;
  const message = `The executor changes once ${workers.length} Celery workers have finished their tasks, in at most 10 minutes.`;
  return {
    stops: (part) => part === 'scheduler',
    outcome: { ...waiting(stepReasons.Draining, message), requeueAfterMs: leftMs > 0 ? leftMs : undefined },
    overdue: leftMs > 0 ? [] : workers,
  };
}

function stoppingSince({ metadata: { deletionTimestamp, deletionGracePeriodSeconds = 0 } }: Pod): number {
  return deletionTimestamp ? Date.parse(deletionTimestamp) - deletionGracePeriodSeconds * 1000 : Infinity;
}

/**
 * Deletes a pod, and gives it at most 30 s from now. If it is already terminating, the kubelet keeps to the first grace
 * period, so a Celery worker reads its own pod for the new one.
 */
export async function shortenGracePeriod({ client, clock }: ControllerContext, pod: Pod): Promise<void> {
  const { metadata, spec } = pod;
  // A grace period counts from the first deletion. One that is long over would void the worker's token at once.
  const elapsed = Math.max(0, Math.ceil((clock.now() - stoppingSince(pod)) / 1000));
  const gracePeriodSeconds = elapsed + Math.min(30, spec?.terminationGracePeriodSeconds ?? 30);
  if ((metadata.deletionGracePeriodSeconds ?? Infinity) > gracePeriodSeconds)
    await client.delete(pods, metadata, { gracePeriodSeconds });
}
