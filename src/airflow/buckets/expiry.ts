// Looks after the buckets of deleted clusters. It has a queue of its own, so that a store's outage holds up no deletion.
import { findBackups, indexIn, withBackups } from '../../backup-store/backup-index.ts';
import { isComplete, listFolders, readBackups, removeFolder } from '../../backup-store/listing.ts';
import { backupObjects, isDefaultBackup } from '../../backup-store/manifest.ts';
import { isFault } from '../../fault.ts';
import { keyOf, refOf, type Ref, type Secret } from '../../kube/objects.ts';
import { namespaces, secrets } from '../../kube/resources.ts';
import type { Runtime } from '../../kube/runtime.ts';
import type { Bucket } from '../../storage/bucket.ts';
import { storageReasons } from '../../storage/reasons.ts';
import type { ControllerContext } from '../engine/context.ts';
import { ownerlessMetadata } from '../names.ts';
import { namedStorage, writeIndex } from './index-secret.ts';
import { storeOf, usersOf } from './login.ts';
import { publish } from './provide.ts';
import { bucketOf, cancelsExpiry, noteOf, purposeOf, releasedLabel } from './records.ts';

const recheckMs = 3_600_000;

export function startBucketExpiry(runtime: Runtime, controller: ControllerContext): void {
  const { buckets, clusters, clock } = controller;
  const allNamespaces = runtime.informer(namespaces, { metadataOnly: true });

  const queue = runtime.queue('bucket', async (key) => {
    const record = buckets.cache.get(refOf(key));
    if (!record) return;
    const home = refOf(noteOf(record, 'madeFor') ?? '');
    if (record.metadata.labels?.[releasedLabel]) return remove(controller, home, record);

    const heir = clusters.get(home);
    const leftMs = Date.parse(noteOf(record, 'expiresAt') ?? '') - clock.now();
    if (leftMs <= 0 && !(heir && cancelsExpiry(heir, record))) return expire(controller, home, record);
    const namespace = allNamespaces.get({ name: home.namespace ?? '' });
    if (heir || !namespace || namespace.metadata.deletionTimestamp)
      return { requeueAfterMs: leftMs > 0 ? leftMs : undefined };
    await showInNamespace(controller, home, record);
    return { requeueAfterMs: leftMs > 0 ? Math.min(leftMs, recheckMs) : recheckMs };
  });

  const wake = (records: Secret[]): void => records.forEach(({ metadata }) => queue.add(keyOf(metadata)));
  buckets.cache.onChange(({ object }) => wake([object]));
  clusters.onChange(({ object, current }) => current ?? wake(buckets.cache.indexed(keyOf(object.metadata))));
  allNamespaces.onChange(({ object: { metadata }, previous }) => {
    if (!previous)
      wake(
        buckets.cache.all().filter((record) => noteOf(record, 'madeFor')?.startsWith(`${metadata.name}/`)),
      );
  });
}

function publishedSecret(
  { client }: ControllerContext,
  home: Ref,
  record: Secret,
): Promise<Secret | undefined> {
  return client.get(secrets, ownerlessMetadata(home, `${purposeOf(record)}-bucket`));
}

/** Keeps the index true. A namespace that was made again gets its Secrets back, until the bucket expires. */
async function showInNamespace(controller: ControllerContext, home: Ref, record: Secret): Promise<void> {
  const secret = await publishedSecret(controller, home, record);
  const [bucket, expiresAt] = [bucketOf(record), noteOf(record, 'expiresAt')];
  if (secret ? bucketOf(secret) !== bucket : !expiresAt) return;
  if (!secret) await publish(controller, home, purposeOf(record), record, secret);
  if (purposeOf(record) !== 'backups') return;

  const store = await storeOf(controller);
  let index = indexIn(secret);
  const folders = await orNone(store.withBucket({ bucket }, undefined, subPathsIn));
  const known = index.backups.filter(({ storage }) => storage.stacklandStorage?.bucketRef === bucket);
  index = { ...index, backups: index.backups.filter((backup) => !known.includes(backup)) };
  for (const subPath of folders) {
    const place = namedStorage(home, bucket, subPath || undefined);
    const found = await store.withBucket({ bucket, subPath }, undefined, (objects) =>
      findBackups(objects, place, home, known),
    );
    index = withBackups(index, place, found);
  }
  await writeIndex(controller, home, secret, {
    ...index,
    deleted: index.deleted ?? (expiresAt ? { expiresAt, backup: noteOf(record, 'lastBackup') } : undefined),
  });
}

/** Backups that someone asked for stay, and their bucket with them. */
async function expire(controller: ControllerContext, home: Ref, record: Secret): Promise<void> {
  const [store, bucket] = [await storeOf(controller), bucketOf(record)];
  let staying = 0;
  const subPaths =
    purposeOf(record) === 'backups' ? await orNone(store.withBucket({ bucket }, undefined, subPathsIn)) : [];
  for (const subPath of subPaths)
    staying += await store.withBucket({ bucket, subPath }, undefined, removeDefaultBackups);
  if (staying > 0) await controller.buckets.update(record, { expiresAt: null });
  else
    await controller.client.patch(secrets, record.metadata, {
      metadata: { labels: { [releasedLabel]: 'true' } },
    });
}

/** Returns how many others there are. One that can't be read counts among them. */
async function removeDefaultBackups(bucket: Bucket): Promise<number> {
  const folders = (await listFolders(bucket)).filter(isComplete);
  const expired = (await readBackups(bucket, folders, () => {}))
    .filter(isDefaultBackup)
    .map(({ name }) => name);
  for (const folder of folders.filter(({ name }) => expired.includes(name)))
    await removeFolder(bucket, folder);
  return folders.length - expired.length;
}

/** The folders that hold backups. The spec that named them is gone. */
async function subPathsIn(bucket: Bucket): Promise<string[]> {
  const found = new Set<string>();
  for await (const { key } of bucket.list())
    if (key.endsWith(`/${backupObjects.manifest}`)) found.add(key.split('/').slice(0, -2).join('/'));
  return [...found];
}

function orNone(listing: Promise<string[]>): Promise<string[]> {
  return listing.catch((error: unknown) => {
    if (!isFault(error, storageReasons.BucketNotFound)) throw error;
    return [];
  });
}

async function remove(controller: ControllerContext, home: Ref, record: Secret): Promise<void> {
  const { client } = controller;
  const bucket = bucketOf(record);
  const secret = await publishedSecret(controller, home, record);
  if (secret && bucketOf(secret) === bucket) {
    // The index may also list backups in the user's own bucket, or a database that was kept.
    const { backups, deleted } = indexIn(secret);
    const others = backups.filter(({ storage }) => storage.stacklandStorage?.bucketRef !== bucket);
    await client.delete(secrets, secret.metadata, {
      preconditions: { resourceVersion: secret.metadata.resourceVersion },
    });
    if (others.length > 0 || deleted?.withDatabase)
      await writeIndex(controller, home, undefined, { backups: others, deleted });
  }
  await (await storeOf(controller)).remove(bucket, usersOf(record));
  await client.delete(secrets, record.metadata);
}
