import { airflowClusters, type AirflowCluster } from '../../api/airflow/cluster.ts';
import { ApiError } from '../../client/error.ts';
import type { KubeClient } from '../../kube/client.ts';
import { hasStatus } from '../../kube/errors.ts';
import { pathOf } from '../../kube/resources.ts';
import { fieldName, isWithin, type FieldPath, type Violation } from '../../validation/finding.ts';
import { checkObject } from '../../validation/object.ts';
import { mergeEdits } from './merge.ts';
import type { ClusterDraft, Spec } from './protocol.ts';

type Saving = ClusterDraft & { namespace: string; dryRun: boolean };

const { apiVersion, kind } = airflowClusters;
const attempts = 5;

/** Validates a draft as `plenum validate` would, then sends it to Kubernetes, which stores it unless it is a dry run. */
export async function saveCluster(client: KubeClient, saving: Saving): Promise<Violation[]> {
  const { name, namespace, spec, base, dryRun } = saving;
  const check = (each: Spec) =>
    checkObject(airflowClusters, { apiVersion, kind, metadata: { name: name || undefined }, spec: each });
  // Ignore violations that the stored cluster already has: a later release may have written it.
  const key = ({ path, message }: Violation) => `${fieldName(path)}: ${message}`;
  const storedViolations = new Set(base && check(base.spec).map(key));
  const violations = check(spec).filter((violation) => !storedViolations.has(key(violation)));
  if (violations.length > 0) return innermost(violations);

  try {
    if (base) return await update(client, saving, base);
    await client.create(airflowClusters, { metadata: { name, namespace }, spec } as AirflowCluster, {
      dryRun,
    });
    return [];
  } catch (error) {
    if (hasStatus(error, 422)) return violationsIn(error.message);
    if (hasStatus(error, 409) && error.reason === 'AlreadyExists')
      return [{ path: ['metadata', 'name'], message: 'is taken by another cluster in this namespace' }];
    throw error;
  }
}

/** Drops a block's violation if a field inside it has one, since the field is probably the cause. */
function innermost(violations: Violation[]): Violation[] {
  const holds = (outer: FieldPath, inner: FieldPath) => inner.length > outer.length && isWithin(inner, outer);
  return violations.filter(({ path }) => !violations.some((other) => holds(path, other.path)));
}

/** Merges the form's changes into the live cluster, so that others' concurrent changes are kept. */
async function update(
  client: KubeClient,
  { name, namespace, spec, dryRun }: Saving,
  base: NonNullable<ClusterDraft['base']>,
): Promise<Violation[]> {
  for (let attempt = 1; ; attempt++) {
    const current = await client.get(airflowClusters, { namespace, name });
    if (current?.metadata.uid !== base.uid)
      throw new ApiError(404, 'NotFound', `${name} was deleted while you were editing it.`);
    const { value, conflicts } = mergeEdits(base.spec, spec, current.spec, ['spec']);
    const message =
      'was changed by someone else while you were editing; reload the page to start from theirs';
    if (conflicts.length > 0) return conflicts.map((path) => ({ path, message }));
    try {
      await client.request({
        method: 'PUT',
        path: pathOf(airflowClusters, current.metadata),
        query: {
          fieldManager: 'plenum-console',
          fieldValidation: 'Strict',
          dryRun: dryRun ? 'All' : undefined,
        },
        body: { ...current, spec: value },
      });
      return [];
    } catch (error) {
      // The operator's status writes conflict too.
      if (!hasStatus(error, 409) || attempt === attempts) throw error;
    }
  }
}

/** Reads `KIND "NAME" is invalid: [spec.a: Invalid value: "object": why, spec.b: …]`. */
function violationsIn(refusal: string): Violation[] {
  const causes = refusal.replace(/^.*? is invalid: /s, '').replace(/^\[(.*)\]$/s, '$1');
  return causes.split(/, (?=(?:spec|metadata|<nil>)\S*: )/).map((cause) => {
    const [, field = '', message = cause] = /^((?:spec|metadata|<nil>)\S*): (.*)/s.exec(cause) ?? [];
    const keys = field.replace('<nil>', '').match(/[^.[\]]+/g) ?? [];
    return {
      path: keys.map((key) => (/^\d+$/.test(key) ? Number(key) : key)),
      message: message.replace(/^Invalid value: ("[^"]*": )?/, ''),
    };
  });
}
