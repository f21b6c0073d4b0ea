import type { Metadata, PolicyRule } from '../../kube/objects.ts';
import { roleBindings, roles, serviceAccounts } from '../../kube/resources.ts';
import type { StepContext } from '../engine/context.ts';

export function coreRule(resource: string, ...verbs: string[]): PolicyRule {
  return { apiGroups: [''], resources: [resource], verbs };
}

/** A rule on the queue's Tasks. */
export function taskRule(...verbs: string[]): PolicyRule {
  return { apiGroups: ['plenum.dev'], resources: ['tasks'], verbs };
}

/** A service account, with a Role of the same name if it needs rights. */
export async function applyServiceAccount(
  step: StepContext,
  metadata: Metadata,
  {
    annotations,
    rules = [],
  }: { annotations?: Record<string, string> | undefined; rules?: PolicyRule[] | undefined } = {},
): Promise<void> {
  await step.apply(serviceAccounts, { metadata: { ...metadata, annotations } });
  if (rules.length === 0) return;
  await step.apply(roles, { metadata, rules });
  await step.apply(roleBindings, {
    metadata,
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: metadata.name },
    subjects: [{ kind: 'ServiceAccount', name: metadata.name, namespace: step.cluster.metadata.namespace }],
  });
}
