import { findCondition } from './conditions.ts';
import type { Pod } from './objects.ts';
import { podProblem, type PodProblem } from './pod-problem.ts';

/** A pod as a row of a table. */
export interface PodSummary {
  name: string;
  phase: string;
  ready: boolean;
  restarts: number;
  trouble?: PodProblem | undefined;
}

export function summarizePod(pod: Pod): PodSummary {
  const { name, deletionTimestamp } = pod.metadata;
  const { phase = 'Pending', reason, message = '', containerStatuses = [] } = pod.status ?? {};
  return {
    name,
    phase: deletionTimestamp ? 'Terminating' : phase,
    ready: findCondition(pod, 'Ready')?.status === 'True',
    restarts: containerStatuses.reduce((sum, { restartCount }) => sum + restartCount, 0),
    // An evicted pod says why on itself, not on a container.
    trouble: phase === 'Failed' && reason ? { reason, message: `Pod ${name}: ${message}` } : podProblem(pod),
  };
}
