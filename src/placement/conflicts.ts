import type { PlacementPolicy, PlacementRule } from '../api/placement/policy.ts';
import { exemptNamespace } from './rule.ts';

export interface Conflict {
  /** The older policy, which stays in force. */
  older: PlacementPolicy;
  /** The key of the node selector that the two set differently. */
  key: string;
}

export interface CheckedPolicy {
  policy: PlacementPolicy;
  conflict?: Conflict | undefined;
}

/** Decides which policies are in force, oldest first. One that is not in force blocks no other. */
export function checkConflicts(policies: PlacementPolicy[]): CheckedPolicy[] {
  const inForce: PlacementPolicy[] = [];
  return policies
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .toSorted(oldestFirst)
    .map((policy) => {
      const [conflict] = inForce.flatMap((older) => conflictBetween(policy, older) ?? []);
      if (!conflict) inForce.push(policy);
      return { policy, conflict };
    });
}

/** Sorted by name, so that the same policies always give the same pod template, and nothing restarts in vain. */
export function rulesInForce(policies: PlacementPolicy[]): PlacementRule[] {
  return checkConflicts(policies)
    .flatMap(({ policy, conflict }) => (conflict ? [] : [policy]))
    .toSorted((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1))
    .map(({ spec }) => spec);
}

/** Creation times are whole seconds. Within one, a policy that is in force stays so, and then the first written wins. */
function oldestFirst(a: PlacementPolicy, b: PlacementPolicy): number {
  return (
    Date.parse(a.metadata.creationTimestamp ?? '') - Date.parse(b.metadata.creationTimestamp ?? '') ||
    Number(!a.status?.enforcedBy) - Number(!b.status?.enforcedBy) ||
    Number(a.metadata.resourceVersion) - Number(b.metadata.resourceVersion)
  );
}

function conflictBetween({ spec }: PlacementPolicy, older: PlacementPolicy): Conflict | undefined {
  const key = conflictingKey(spec.nodeSelector, older.spec.nodeSelector);
  return key !== undefined && couldMatchOnePod(spec.match, older.spec.match) ? { older, key } : undefined;
}

function couldMatchOnePod(a: PlacementRule['match'], b: PlacementRule['match']): boolean {
  return (
    conflictingKey(a.labels, b.labels) === undefined &&
    conflictingKey(a.annotations, b.annotations) === undefined &&
    shareNamespace(a.namespaces ?? [], b.namespaces ?? [])
  );
}

function shareNamespace(a: string[], b: string[]): boolean {
  const named = [...a, ...b];
  const inBoth = (name: string): boolean => [a, b].every((list) => list.length === 0 || list.includes(name));
  return named.length === 0 || named.some((name) => name !== exemptNamespace && inBoth(name));
}

function conflictingKey(a: Record<string, string> = {}, b: Record<string, string> = {}): string | undefined {
  return Object.keys(a).find((key) => Object.hasOwn(b, key) && a[key] !== b[key]);
}
