import { defineReasons } from '../api/reason.ts';

/** The reasons of a PlacementPolicy's `Ready` condition, and of its Events. */
export const placementReasons = defineReasons({
  Enforced: { meaning: 'New pods that match are placed' },
  Conflict: {
    meaning: 'It conflicts with an older policy. The message names that policy and the key',
    remedy: 'Make them agree, or keep them apart',
  },
  Refused: {
    meaning: 'The API server refused the generated objects, or their name is taken. It is retried',
    remedy: 'Correct what the message names',
  },
});

export type PlacementReason = keyof typeof placementReasons;
