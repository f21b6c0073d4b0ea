import type { PlacementRule } from '../api/placement/policy.ts';
import type { PodSpec, Toleration } from '../kube/objects.ts';
import { displacedDefaults, distinct, identityOf } from './tolerations.ts';

/** A pod, or a template of pods. */
export interface Placeable {
  metadata?: { labels?: Record<string, string>; annotations?: Record<string, string> };
  spec: PodSpec;
}

export const exemptNamespace = 'kube-system';

/** Does to a pod what the rules' admission policies would. */
export function applyRules<P extends Placeable>(rules: PlacementRule[], pod: P, namespace: string): P {
  return rules
    .filter(({ match }) => matches(match, pod, namespace))
    .reduce((placed, rule) => ({ ...placed, spec: applyRule(rule, placed.spec) }), pod);
}

export function coversNamespace({ namespaces }: PlacementRule['match'], namespace: string): boolean {
  return namespace !== exemptNamespace && (!namespaces?.length || namespaces.includes(namespace));
}

function matches(match: PlacementRule['match'], { metadata }: Placeable, namespace: string): boolean {
  return (
    coversNamespace(match, namespace) &&
    hasAll(metadata?.labels, match.labels) &&
    hasAll(metadata?.annotations, match.annotations)
  );
}

function hasAll(actual: Record<string, string> = {}, wanted: Record<string, string> = {}): boolean {
  return Object.entries(wanted).every(([key, value]) => actual[key] === value);
}

function applyRule({ nodeSelector = {}, tolerations = [] }: PlacementRule, spec: PodSpec): PodSpec {
  return {
    ...spec,
    ...(Object.keys(nodeSelector).length > 0 && { nodeSelector: { ...spec.nodeSelector, ...nodeSelector } }),
    ...(tolerations.length > 0 && { tolerations: mergeTolerations(spec.tolerations ?? [], tolerations) }),
  };
}

function mergeTolerations(own: Toleration[], added: Toleration[]): Toleration[] {
  const displaced = displacedDefaults(added);
  const kept = own.filter((toleration) => !displaced.includes(identityOf(toleration)));
  const present = new Set(kept.map(identityOf));
  return [...kept, ...distinct(added).filter((toleration) => !present.has(identityOf(toleration)))];
}
