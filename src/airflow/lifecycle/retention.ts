// An object that outlives its cluster has a second owner: the anchor, a ConfigMap named NAME-retained. It is set before
// the deletion, because a foreground deletion, Argo CD's default, collects children without waiting for our finalizer.
import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { labels } from '../../api/labels.ts';
import { NameTakenError } from '../../kube/children.ts';
import { hasStatus } from '../../kube/errors.ts';
import { controlledBy, type KubeObject, type OwnerReference } from '../../kube/objects.ts';
import { configMaps, secrets, volumeClaims, type Resource } from '../../kube/resources.ts';
import type { StepContext } from '../engine/context.ts';
import { childMetadata, childName } from '../names.ts';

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

/** Adopts what an earlier cluster of this name retained, and gives the anchor what this one will retain. */
export async function applyRetention(step: StepContext): Promise<void> {
  const { cluster, controller } = step;
  const anchor = await findAnchor(step);
  const all = retainedObjects(cluster);
  for (const { resource, name, kept } of all.filter(({ used }) => used)) {
    const object = step.child(resource, name) ?? (anchor && (await ownedBy(step, anchor, resource, name)));
    if (!object) continue;
    const owners = [controlledBy(cluster), ...(kept ? [ownerOf(await ensureAnchor(step))] : [])];
    await setOwners(step, resource, object, owners);
  }

  if (!anchor || all.some(({ used, kept }) => used && kept)) return;
  // Keep the anchor while it owns an earlier cluster's object that this one doesn't use, or that would be collected.
  for (const { resource, name } of all.filter(({ used }) => !used))
    if (await ownedBy(step, anchor, resource, name)) return;
  await controller.client.delete(configMaps, anchor.metadata);
}

/** Removes the cluster from the owners of what it retains. Returns true once the cache shows that for all of them. */
export async function releaseRetained(step: StepContext): Promise<boolean> {
  let released = true;
  for (const { resource, name, used, kept } of retainedObjects(step.cluster)) {
    const child = used && kept && step.child(resource, name);
    if (!child) continue;
    try {
      await setOwners(step, resource, child, [ownerOf(await ensureAnchor(step))]);
      released = false;
    } catch (error) {
      // The anchor can't be created in a terminating namespace, where nothing is retained anyway.
      if (!(hasStatus(error, 403) && error.message.includes('being terminated'))) throw error;
    }
  }
  return released;
}

async function findAnchor(step: StepContext): Promise<KubeObject | undefined> {
  const found = await step.configMap(childName(step.cluster, 'retained'));
  return found?.metadata.labels?.[labels.managedBy] === 'plenum' ? found : undefined;
}

async function ensureAnchor(step: StepContext): Promise<KubeObject> {
  const { cluster, controller } = step;
  const { name, namespace } = cluster.metadata;
  const metadata = { ...childMetadata(cluster, 'retained', 'config'), namespace };
  const found = await findAnchor(step);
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

async function ownedBy(
  { cluster, controller }: StepContext,
  anchor: KubeObject,
  resource: Resource,
  name: string,
): Promise<KubeObject | undefined> {
  const object = await controller.client.get(resource, { namespace: cluster.metadata.namespace, name });
  return object?.metadata.ownerReferences?.some(({ uid }) => uid === anchor.metadata.uid)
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
