import { isFault } from '../../fault.ts';
import { NameTakenError } from '../../kube/children.ts';
import { hasStatus, isApplySchemaError } from '../../kube/errors.ts';
import { stepReasons } from '../reasons.ts';
import { Halt, outcomeOfFault, stalled, type StepOutcome } from './outcome.ts';

const retryMs = 10_000;

/** The outcome for an error that a person can fix. It is retried on a timer, because no watch reports the fix. */
export function outcomeOfError(error: unknown): StepOutcome | undefined {
  if (error instanceof Halt) return error.outcome;
  if (isFault(error)) return { ...outcomeOfFault(error), requeueAfterMs: retryMs };
  if (error instanceof NameTakenError)
    return { ...stalled(stepReasons.NameTaken, error.message), requeueAfterMs: retryMs };
  if (hasStatus(error, 400, 403, 422) || isApplySchemaError(error)) {
    const message = `Kubernetes refused an object of this cluster. Mend the spec, or the quota or policy named here: ${error.message}`;
    return { ...stalled(stepReasons.Refused, message), requeueAfterMs: retryMs };
  }
  return undefined;
}

/** For `.catch()`: an unexpected error is thrown again. */
export function outcomeOrThrow(error: unknown): StepOutcome {
  const outcome = outcomeOfError(error);
  if (!outcome) throw error;
  return outcome;
}
