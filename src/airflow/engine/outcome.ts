import type { AirflowClusterStatus } from '../../api/airflow/cluster.ts';
import type { Fault } from '../../fault.ts';
import { referenceReasons } from '../../storage/reasons.ts';

/** How a step ended. It becomes one condition, which is true only for `done`. */
export interface StepOutcome<Value = never> {
  is:
    | 'done'
    | 'nonBlocking' // not so, but the cluster serves all the same
    | 'waiting' // a watch or a timer will wake us
    | 'stalled'; // a person must act: the message says how
  reason: string;
  message: string;
  /** For the steps that need this one. They run as soon as there is a value, done or not. */
  value?: Value | undefined;
  status?: AirflowClusterStatus;
  requeueAfterMs?: number | undefined;
}

const outcome =
  (is: StepOutcome['is']) =>
  (reason: string, message: string): StepOutcome => ({ is, reason, message });

export const done = outcome('done');
export const nonBlocking = outcome('nonBlocking');
export const waiting = outcome('waiting');
export const stalled = outcome('stalled');

type Referenced = 'Secret' | 'ConfigMap';

export function missing(kind: Referenced, name: string): StepOutcome {
  return waiting(`${kind}NotFound`, `The ${kind} "${name}" does not exist. Create it in this namespace.`);
}

export function missingKey(kind: Referenced, name: string, key: string): StepOutcome {
  return waiting(`${kind}KeyNotFound`, `The ${kind} "${name}" has no key "${key}". Add it.`);
}

/** Ends a step early, from any depth. */
export class Halt extends Error {
  readonly outcome: StepOutcome;

  constructor(outcome: StepOutcome) {
    super(outcome.message);
    this.outcome = outcome;
  }
}

/** GitOps tools apply in any order, so what is merely not there yet is waited for. */
export function outcomeOfFault({ reason, message, needsPerson }: Fault): StepOutcome {
  const absent = reason === referenceReasons.SecretNotFound || reason === referenceReasons.ConfigMapNotFound;
  return (needsPerson && !absent ? stalled : waiting)(reason.name, message);
}
