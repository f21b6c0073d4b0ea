import { standardLabels } from '../api/labels.ts';
import { plans, type Plan } from '../api/plans/plan.ts';
import { controlledBy, type KubeObject } from '../kube/objects.ts';

export const planLabel = 'plenum.dev/plan';

/** The object with the plan's labels, under any of its own, and set to be deleted with the plan. */
export function ownedBy<T extends KubeObject>(plan: Plan, component: string, object: T): T {
  const { name, namespace } = plan.metadata;
  const { labels, ownerReferences } = object.metadata;
  const metadata = {
    ...object.metadata,
    namespace,
    labels: { ...standardLabels('plan', name, component), ...labels, [planLabel]: name },
    ownerReferences: [
      ...(ownerReferences ?? []),
      controlledBy({ ...plan, apiVersion: plans.apiVersion, kind: plans.kind }),
    ],
  };
  return { ...object, metadata };
}

export function isOwnedBy({ metadata }: KubeObject, plan: Plan): boolean {
  return metadata.ownerReferences?.some(({ uid }) => uid === plan.metadata.uid) ?? false;
}

/** Whether it is being deleted, or will be because it belongs to a deleted plan of the same name. */
export function isTerminating({ metadata }: KubeObject, plan: Plan): boolean {
  const { name, uid } = plan.metadata;
  return (
    metadata.deletionTimestamp !== undefined ||
    (metadata.ownerReferences ?? []).some(
      (owner) =>
        owner.apiVersion === plans.apiVersion &&
        owner.kind === plans.kind &&
        owner.name === name &&
        owner.uid !== uid,
    )
  );
}
