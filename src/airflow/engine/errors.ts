import { NameTakenError } from '../../kube/children.ts';
import { hasStatus, isApplySchemaError } from '../../kube/errors.ts';
import { isFault } from '../../fault.ts';
import { Halt, outcomeOfFault, stalled, type StepOutcome } from './outcome.ts';

const retryMs = 10_000;

/** The failures that a person can mend, and that no watch would tell us are mended. */
export function outcomeOfError(error: unknown): StepOutcome | undefined {
  if (error instanceof Halt) return error.outcome;
  if (isFault(error)) return { ...outcomeOfFault(error), requeueAfterMs: retryMs };
  if (error instanceof NameTakenError)
    return { ...stalled('NameTaken', error.message), requeueAfterMs: retryMs };
  if (hasStatus(error, 400, 403, 422) || isApplySchemaError(error)) {
    const message = `Kubernetes refused an object of this cluster. Mend the spec, or the quota or policy named here: ${error.message}`;
    return { ...stalled('Refused', message), requeueAfterMs: retryMs };
  }
  return undefined;
}

/** For `.catch()`: what can't be explained is thrown again. */
export function outcomeOrThrow(error: unknown): StepOutcome {
  const outcome = outcomeOfError(error);
  if (!outcome) throw error;
  return outcome;
}
