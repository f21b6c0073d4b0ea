import type { PlacementRule } from '../api/placement/policy.ts';
import type { Toleration } from '../kube/objects.ts';
import { exemptNamespace } from './rule.ts';
import { celIdentity, displacedDefaults, distinct, identityOf } from './tolerations.ts';

/**
 * The spec of the MutatingAdmissionPolicy that does what `applyRules` does. It spells out the server's defaults,
 * so that the stored spec is equal to it. Both fields of the pod are atomic, which rules out ApplyConfiguration.
 */
export function compile({ match, nodeSelector = {}, tolerations = [] }: PlacementRule): object {
  const { labels = {}, annotations = {}, namespaces = [] } = match;
  const name = 'kubernetes.io/metadata.name';
  const conditions = Object.entries(annotations).map(([key, value], index) => ({
    name: `annotation-${index + 1}`,
    expression: `object.metadata.?annotations[?${literal(key)}] == optional.of(${literal(value)})`,
  }));
  return {
    failurePolicy: 'Fail',
    reinvocationPolicy: 'Never',
    matchConstraints: {
      matchPolicy: 'Equivalent',
      // A pod's node selector can't change later, so a patch on update would only get the update refused.
      resourceRules: [
        { apiGroups: [''], apiVersions: ['v1'], resources: ['pods'], operations: ['CREATE'], scope: '*' },
      ],
      namespaceSelector: {
        matchExpressions: [
          { key: name, operator: 'NotIn', values: [exemptNamespace] },
          ...(namespaces.length > 0 ? [{ key: name, operator: 'In', values: namespaces }] : []),
        ],
      },
      objectSelector: Object.keys(labels).length > 0 ? { matchLabels: labels } : {},
    },
    ...(conditions.length > 0 && { matchConditions: conditions }),
    mutations: [...selectorPatches(nodeSelector), ...tolerationPatches(distinct(tolerations))].map(
      (expression) => ({ patchType: 'JSONPatch', jsonPatch: { expression } }),
    ),
  };
}

function selectorPatches(nodeSelector: Record<string, string>): string[] {
  const patches = Object.entries(nodeSelector).map(([key, value]) =>
    add(`/spec/nodeSelector/${pointerToken(key)}`, literal(value)),
  );
  if (patches.length === 0) return [];
  return [`${ensure('nodeSelector', '{}')} + [${patches.join(', ')}]`];
}

function tolerationPatches(tolerations: Toleration[]): string[] {
  if (tolerations.length === 0) return [];
  const present = `object.spec.?tolerations.orValue([]).map(t, ${celIdentity})`;
  // CEL has no `let`, so a list of one binds `present`.
  const withPresent = (body: string): string => `[${present}].map(present, ${body})[0]`;

  const removals = displacedDefaults(tolerations).map((identity) =>
    withPresent(
      `[present.indexOf(${literal(identity)})].filter(at, at >= 0)` +
        '.map(at, JSONPatch{op: "remove", path: "/spec/tolerations/" + string(at)})',
    ),
  );
  const additions = tolerations.map(
    (toleration) =>
      `?(${literal(identityOf(toleration))} in present ? optional.none() : ` +
      `optional.of(${add('/spec/tolerations/-', tolerationObject(toleration))}))`,
  );
  // An expression has a size limit, and a policy may have any number of tolerations.
  const batches = Array.from({ length: Math.ceil(additions.length / 32) }, (_, index) =>
    additions.slice(index * 32, (index + 1) * 32),
  );
  return [
    ...removals,
    ...batches.map((batch) => `${ensure('tolerations', '[]')} + ${withPresent(`[${batch.join(', ')}]`)}`),
  ];
}

function tolerationObject({ key, operator, value, effect, tolerationSeconds }: Toleration): string {
  const fields = Object.entries({ key, operator, value, effect, tolerationSeconds }).flatMap(
    ([name, held]) => (held === undefined ? [] : [`${name}: ${literal(held)}`]),
  );
  return `Object.spec.tolerations{${fields.join(', ')}}`;
}

function ensure(field: string, empty: string): string {
  return `(has(object.spec.${field}) ? [] : [${add(`/spec/${field}`, empty)}])`;
}

function add(path: string, value: string): string {
  return `JSONPatch{op: "add", path: ${literal(path)}, value: ${value}}`;
}

/** Every escape that JSON writes means the same in CEL. */
function literal(value: string | number): string {
  return JSON.stringify(value);
}

function pointerToken(key: string): string {
  return key.replaceAll('~', '~0').replaceAll('/', '~1');
}
