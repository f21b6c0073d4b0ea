import type { PlacementPolicy, PlacementRule } from '../api/placement/policy.ts';
import { digest } from '../kube/digest.ts';
import type { Informer } from '../kube/informer.ts';
import { rulesInForce } from './conflicts.ts';
import { applyRules, type Placeable } from './rule.ts';

/** Applies the cluster's PlacementPolicies to the pods that the operator builds. */
export interface Placement {
  /** Never changes its argument. Returns it as it is where the API server applies the policies. */
  place<P extends Placeable>(pod: P, namespace: string): P;
  /** The pod as it will be placed, whoever applies the policies. */
  predict<P extends Placeable>(pod: P, namespace: string): P;
  /** The rules that the API server applies by itself. A pod that is labelled only after its creation escapes them. */
  admissionRules(): PlacementRule[];
  /** Calls `listener` whenever one of those may give another answer than before. */
  onChange(listener: () => void): void;
}

/** Tells of new rules only once the API server acts on them, so that a pod made in answer meets no old one. */
export function placeByAdmission(
  policies: Informer<PlacementPolicy>,
): Placement & { setEnforced(enforced: PlacementPolicy[]): void } {
  const listeners: (() => void)[] = [];
  let rules: PlacementRule[] | undefined;
  const admissionRules = (): PlacementRule[] => (rules ??= rulesInForce(policies.all()));
  return {
    place: (pod) => pod,
    predict: (pod, namespace) => applyRules(admissionRules(), pod, namespace),
    admissionRules,
    onChange: (listener) => void listeners.push(listener),
    setEnforced(enforced) {
      const before = rules;
      rules = rulesInForce(enforced);
      if (before && digest(rules) !== digest(before)) for (const listener of listeners) listener();
    },
  };
}

/** Follows the cache, not the controller's work, so it is right before any reconcile has run. */
export function placeByOperator(policies: Informer<PlacementPolicy>): Placement {
  const listeners: (() => void)[] = [];
  let rules = rulesInForce([]);
  policies.onChange(() => {
    const before = digest(rules);
    rules = rulesInForce(policies.all());
    if (digest(rules) !== before) for (const listener of listeners) listener();
  });
  return {
    place: (pod, namespace) => applyRules(rules, pod, namespace),
    predict: (pod, namespace) => applyRules(rules, pod, namespace),
    admissionRules: () => [],
    onChange: (listener) => void listeners.push(listener),
  };
}
