// What holds a cluster's data has a second owner: the anchor, a ConfigMap named NAME-retained. It is set long before
// the deletion, because a foreground deletion, Argo CD's default, collects children without waiting for our finalizer.
import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { dagSourcesOf } from '../../api/airflow/dags.ts';
import { labels } from '../../api/labels.ts';
import { NameTakenError } from '../../kube/children.ts';
import { hasStatus } from '../../kube/errors.ts';
import { controlledBy, type KubeObject, type OwnerReference } from '../../kube/objects.ts';
import { configMaps, secrets, volumeClaims, type Resource } from '../../kube/resources.ts';
import type { StepContext } from '../engine/context.ts';
import { childName, ownerlessMetadata } from '../names.ts';

interface AnchoredObject {
  resource: Resource;
  name: string;
  /** Whether this cluster has such an object at all. */
  used: boolean;
  /** Whether it stays when the database does. */
  kept: boolean;
}

function anchoredObjects(cluster: AirflowCluster): AnchoredObject[] {
  const { database, fernetKeySecretRef } = cluster.spec;
  const managed = { name: childName(cluster, 'database'), used: !database.external, kept: true };
  const login = {
    resource: secrets,
    used: true,
    kept: !database.external || database.deletionPolicy === 'Retain',
  };
  const dagFiles = dagSourcesOf(cluster).flatMap(({ spec }) => spec.configMap ?? []);
  return [
    { resource: volumeClaims, ...managed },
    { resource: secrets, ...managed },
    { ...login, name: childName(cluster, 'admin') },
    { ...login, name: childName(cluster, 'keys') },
    { resource: secrets, name: childName(cluster, 'fernet-key'), used: !fernetKeySecretRef, kept: true },
    ...dagFiles.map(({ name }) => ({ resource: configMaps, name, used: true, kept: true })),
  ];
}

/** Adopts what an earlier cluster of this name left, and anchors what this one has. */
export async function applyRetention(step: StepContext): Promise<void> {
  const { cluster } = step;
  const found = await findAnchor(step);
  for (const { resource, name } of anchoredObjects(cluster).filter(({ used }) => used)) {
    const object = await ownedBy(step, [cluster, found], resource, name);
    if (!object) continue;
    // Not the controller of the DAG files: the operator would prune a child that no step made.
    const owner = { ...controlledBy(cluster), controller: resource !== configMaps };
    await setOwners(step, resource, object, [owner, ownerOf(await ensureAnchor(step))]);
  }
}

/** Leaves the anchor as the only owner. Resolves to whether the caches show that for all objects. */
export async function handToAnchor(step: StepContext): Promise<boolean> {
  let isDone = true;
  for (const { resource, name } of anchoredObjects(step.cluster).filter(({ used }) => used)) {
    const object = await ownedBy(step, [step.cluster], resource, name);
    if (!object) continue;
    try {
      await setOwners(step, resource, object, [ownerOf(await ensureAnchor(step))]);
      isDone = false;
    } catch (error) {
      // The anchor can't be created in a terminating namespace, where nothing is retained anyway.
      if (!(hasStatus(error, 403) && error.message.includes('being terminated'))) throw error;
    }
  }
  return isDone;
}

export async function anchoredVolume(step: StepContext): Promise<KubeObject | undefined> {
  return ownedBy(step, [await findAnchor(step)], volumeClaims, childName(step.cluster, 'database'));
}

/** Deletes what doesn't stay, and the anchor if nothing does. Resolves to whether all that has gone. */
export async function releaseAnchored(step: StepContext, keepsDatabase: boolean): Promise<boolean> {
  const { client } = step.controller;
  const anchor = await findAnchor(step);
  if (!anchor) return true;
  let [staying, going] = [0, 0];
  for (const { resource, name, used, kept } of anchoredObjects(step.cluster)) {
    const object = await ownedBy(step, [anchor], resource, name);
    if (!object) continue;
    // An earlier cluster's object that this one doesn't use isn't this one's to delete.
    if (!used || (kept && keepsDatabase)) {
      staying++;
    } else {
      going++;
      await client.delete(resource, object.metadata, { preconditions: { uid: object.metadata.uid } });
    }
  }
  if (staying + going === 0) await client.delete(configMaps, anchor.metadata);
  return going === 0;
}

export async function findAnchor(step: StepContext): Promise<KubeObject | undefined> {
  const found = await step.configMap(childName(step.cluster, 'retained'));
  return found?.metadata.labels?.[labels.managedBy] === 'plenum' ? found : undefined;
}

async function ensureAnchor(step: StepContext): Promise<KubeObject> {
  const { cluster, controller } = step;
  const metadata = ownerlessMetadata(cluster.metadata, 'retained');
  const found = await findAnchor(step);
  if (found) return found;
  if (await step.configMap(metadata.name))
    throw new NameTakenError(
      `ConfigMap ${metadata.name} already exists and is not Plenum's. Delete or rename it.`,
    );
  const note = `This owns what may outlive the AirflowCluster ${cluster.metadata.name}. Once that is gone, deleting this deletes its volume and keys.`;
  return controller.configMaps.remember(
    await controller.client.create(configMaps, { metadata, data: { note } }),
  );
}

async function ownedBy(
  step: StepContext,
  owners: (KubeObject | undefined)[],
  resource: Resource,
  name: string,
): Promise<KubeObject | undefined> {
  const { cluster, controller } = step;
  const object = await (resource === configMaps
    ? step.configMap(name)
    : controller.children.find(resource, { namespace: cluster.metadata.namespace, name }));
  const isOwned = object?.metadata.ownerReferences?.some(({ uid }) =>
    owners.some((owner) => owner?.metadata.uid === uid),
  );
  return isOwned ? object : undefined;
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
