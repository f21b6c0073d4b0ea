// What outlives a cluster has a second owner, the ConfigMap NAME-retained. That is set ahead of the deletion, because a
// foreground deletion, Argo CD's default, collects children without waiting for our finalizer.
import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { labels } from '../../api/labels.ts';
import { NameTakenError } from '../../kube/children.ts';
import { hasStatus } from '../../kube/errors.ts';
import { controlledBy, type KubeObject, type OwnerReference } from '../../kube/objects.ts';
import { configMaps, secrets, volumeClaims, type Resource } from '../../kube/resources.ts';
import { childMetadata, childName } from '../names.ts';
import type { StepContext } from '../engine/context.ts';

interface RetainedObject {
  resource: Resource;
  name: string;
  /** Whether this cluster has such an object at all. */
  used: boolean;
  kept: boolean;
}

function retainedObjects(cluster: AirflowCluster): RetainedObject[] {
  const { database, fernetKeySecretRef } = cluster.spec;
  const retains = database.deletionPolicy === 'Retain';
  const managed = { name: childName(cluster, 'database'), used: !database.external, kept: retains };
  return [
    { resource: volumeClaims, ...managed },
    { resource: secrets, ...managed },
    { resource: secrets, name: childName(cluster, 'admin'), used: true, kept: retains },
    { resource: secrets, name: childName(cluster, 'keys'), used: true, kept: retains },
    {
      resource: secrets,
      name: childName(cluster, 'fernet-key'),
      used: !fernetKeySecretRef,
      // The user's database stays whatever the policy, and is of little use without it.
      kept: retains || !!database.external,
    },
  ];
}

/** Takes over what an earlier cluster of this name left, and marks what this one will leave. */
export async function settleRetention(step: StepContext): Promise<void> {
  const { cluster, controller } = step;
  const keeper = await findKeeper(step);
  const all = retainedObjects(cluster);
  for (const { resource, name, kept } of all.filter(({ used }) => used)) {
    const object = step.child(resource, name) ?? (keeper && (await heldBy(step, keeper, resource, name)));
    if (!object) continue;
    const owners = [controlledBy(cluster), ...(kept ? [ownerOf(await ensureKeeper(step))] : [])];
    await setOwners(step, resource, object, owners);
  }

  if (!keeper || all.some(({ used, kept }) => used && kept)) return;
  // What this cluster has no use for is still the earlier one's, and would go with the keeper.
  for (const { resource, name } of all.filter(({ used }) => !used))
    if (await heldBy(step, keeper, resource, name)) return;
  await controller.client.delete(configMaps, keeper.metadata);
}

/** Lets go of what is to outlive the cluster. Returns whether none of it is still listed as the cluster's. */
export async function releaseRetained(step: StepContext): Promise<boolean> {
  let released = true;
  for (const { resource, name, used, kept } of retainedObjects(step.cluster)) {
    const child = used && kept && step.child(resource, name);
    if (!child) continue;
    try {
      await setOwners(step, resource, child, [ownerOf(await ensureKeeper(step))]);
      released = false;
    } catch (error) {
      // Nothing outlives its namespace.
      if (!(hasStatus(error, 403) && error.message.includes('being terminated'))) throw error;
    }
  }
  return released;
}

/** Whether an earlier cluster has left its database, which only that cluster's fernet key can read. */
export async function inheritsVolume(step: StepContext): Promise<boolean> {
  const { cluster, controller } = step;
  if (cluster.spec.database.external) return false;
  const ref = { namespace: cluster.metadata.namespace, name: childName(cluster, 'database') };
  const made = (await controller.client.get(volumeClaims, ref))?.metadata;
  return (
    made?.labels?.[labels.managedBy] === 'plenum' &&
    !made.deletionTimestamp &&
    (made.creationTimestamp ?? '') < (cluster.metadata.creationTimestamp ?? '')
  );
}

async function findKeeper(step: StepContext): Promise<KubeObject | undefined> {
  const found = await step.configMap(childName(step.cluster, 'retained'));
  return found?.metadata.labels?.[labels.managedBy] === 'plenum' ? found : undefined;
}

async function ensureKeeper(step: StepContext): Promise<KubeObject> {
  const { cluster, controller } = step;
  const { name, namespace } = cluster.metadata;
  const metadata = { ...childMetadata(cluster, 'retained', 'config'), namespace };
  const found = await findKeeper(step);
  if (found) return found;
  if (await step.configMap(metadata.name))
    throw new NameTakenError(
      `ConfigMap ${metadata.name} already exists and is not Plenum's. Delete or rename it.`,
    );
  const note = `This owns what outlives the AirflowCluster ${name}. Once that is gone, deleting this deletes its volume and keys.`;
  return controller.configMaps.remember(
    await controller.client.create(configMaps, { metadata, data: { note } }),
  );
}

async function heldBy(
  { cluster, controller }: StepContext,
  keeper: KubeObject,
  resource: Resource,
  name: string,
): Promise<KubeObject | undefined> {
  const object = await controller.client.get(resource, { namespace: cluster.metadata.namespace, name });
  return object?.metadata.ownerReferences?.some(({ uid }) => uid === keeper.metadata.uid)
    ? object
    : undefined;
}

function ownerOf({ metadata: { name, uid = '' } }: KubeObject): OwnerReference {
  return { apiVersion: configMaps.apiVersion, kind: configMaps.kind, name, uid };
}

async function setOwners(
  { controller }: StepContext,
  resource: Resource,
  { metadata }: KubeObject,
  ownerReferences: OwnerReference[],
): Promise<void> {
  const uids = (owners: OwnerReference[] = []) =>
    owners
      .map(({ uid }) => uid)
      .toSorted()
      .join();
  if (uids(metadata.ownerReferences) === uids(ownerReferences)) return;
  await controller.client.patch(resource, metadata, { metadata: { ownerReferences, uid: metadata.uid } });
}
