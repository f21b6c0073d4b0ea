import type { KubeObject, Metadata, PolicyRule, RoleBinding } from '../../kube/objects.ts';
import { roleBindings, roles, serviceAccounts } from '../../kube/resources.ts';
import type { StepContext } from '../engine/context.ts';

export function coreRule(resource: string, ...verbs: string[]): PolicyRule {
  return { apiGroups: [''], resources: [resource], verbs };
}

/** A rule on the queue's Tasks. */
export function taskRule(...verbs: string[]): PolicyRule {
  return { apiGroups: ['plenum.dev'], resources: ['tasks'], verbs };
}

interface AccountOptions {
  annotations?: Record<string, string> | undefined;
  rules?: PolicyRule[] | undefined;
  /** Keeps the objects out of the step's inventory, and gives them this owner. */
  owner?: KubeObject;
}

/** A service account, with a Role of the same name if it needs rights. */
export async function applyServiceAccount(
  step: StepContext,
  metadata: Metadata,
  { annotations, rules = [], owner }: AccountOptions = {},
): Promise<void> {
  const apply: StepContext['apply'] = (resource, child) =>
    owner ? step.controller.children.apply(owner, resource, child) : step.apply(resource, child);
  await apply(serviceAccounts, { metadata: { ...metadata, annotations } });
  if (rules.length === 0) return;
  await apply(roles, { metadata, rules });
  await apply(roleBindings, {
    metadata,
    ...bindingOf(step, metadata.name, { kind: 'Role', name: metadata.name }),
  });
}

export function bindingOf(
  { cluster }: StepContext,
  account: string,
  role: { kind: 'Role' | 'ClusterRole'; name: string },
): Pick<RoleBinding, 'roleRef' | 'subjects'> {
  return {
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', ...role },
    subjects: [{ kind: 'ServiceAccount', name: account, namespace: cluster.metadata.namespace }],
  };
}
