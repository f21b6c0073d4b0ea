import type { TaskRecord } from '../api/plans/plan.ts';

/** Where a task stands after a step. All of it goes into the status, and comes back with the next step. */
export type StepResult = Omit<TaskRecord, 'startedAt' | 'finishedAt'>;

type StepDetails = Pick<TaskRecord, 'waitingFor' | 'task' | 'output'>;

const inState =
  (state: TaskRecord['state']) =>
  (reason: string, message: string, details: StepDetails = {}): StepResult => ({
    state,
    reason,
    message,
    ...details,
  });

export const running = inState('Running');
export const succeeded = inState('Succeeded');
export const failed = inState('Failed');

/** The one failure that is tried again, since a right can be granted without a change to the plan. */
export const forbidden = 'Forbidden';

export function hasEnded({ state, reason }: Partial<StepResult>): boolean {
  return state === 'Succeeded' || (state === 'Failed' && reason !== forbidden);
}

/** Fails a task from deep within a step. */
export class PlanError extends Error {
  override name = 'PlanFault';
  readonly reason: string;

  constructor(reason: string, message: string) {
    super(message);
    this.reason = reason;
  }
}
