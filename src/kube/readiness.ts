import { conditionsFrom, findCondition, type Condition, type ConditionInput } from './conditions.ts';
import type { EventRecorder } from './events.ts';
import type { KubeObject } from './objects.ts';

// For kinds whose only condition is Ready.

export type Readiness = Omit<ConditionInput, 'type'>;

type WithConditions = KubeObject & { status?: { conditions?: Condition[] | undefined } | undefined };

/** The standard fields of a status. */
export function readyCondition(
  object: WithConditions,
  readiness: Readiness,
  now: number,
): { observedGeneration: number | undefined; conditions: Condition[] } {
  return {
    observedGeneration: object.metadata.generation,
    conditions: conditionsFrom([{ type: 'Ready', ...readiness }], object, now),
  };
}

/** Emits an Event if `readiness` differs from the object's Ready condition. */
export function recordReadiness(events: EventRecorder, object: WithConditions, readiness: Readiness): void {
  const { holds, reason, message } = readiness;
  const before = findCondition(object, 'Ready');
  if (before?.reason === reason && before.message === message) return;
  events.record(object, { type: holds ? 'Normal' : 'Warning', reason, message });
}
