import { timestamp } from './clock.ts';

export interface Condition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
  observedGeneration?: number | undefined;
  lastTransitionTime: string;
}

export interface ConditionInput {
  type: string;
  holds: boolean;
  reason: string;
  message: string;
}

/** A condition whose status is unchanged keeps its transition time. */
export function conditionsFrom(
  inputs: ConditionInput[],
  owner: { metadata: { generation?: number }; status?: { conditions?: Condition[] | undefined } | undefined },
  now: number,
): Condition[] {
  return inputs.map(({ type, holds, reason, message }) => {
    const status = holds ? 'True' : 'False';
    const before = findCondition(owner, type);
    const lastTransitionTime = before?.status === status ? before.lastTransitionTime : timestamp(now);
    return {
      type,
      status,
      reason,
      message,
      observedGeneration: owner.metadata.generation,
      lastTransitionTime,
    };
  });
}

export function findCondition<C extends { type: string }>(
  object: { status?: { conditions?: C[] | undefined } | undefined } | undefined,
  type: string,
): C | undefined {
  return object?.status?.conditions?.find((condition) => condition.type === type);
}
