import type { Placement } from '../../src/placement/placement.ts';

/** Leaves every pod as it is. */
export const unplaced: Placement = {
  place: (pod) => pod,
  predict: (pod) => pod,
  admissionRules: () => [],
  onChange: () => {},
};
