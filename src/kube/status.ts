import type { KubeClient } from './client.ts';
import { hasStatus, tolerate } from './errors.ts';
import type { Informer } from './informer.ts';
import { sameJson } from './json.ts';
import type { KubeObject } from './objects.ts';

/**
 * Writes the status if it differs, and returns whether it did. A concurrent edit of the spec is retried. A newer
 * status throws a 409, so that a stale cache can't roll it back, for example after a lost response.
 */
export async function updateStatus<T extends KubeObject & { status?: unknown }>(
  client: KubeClient,
  cache: Informer<T>,
  object: T,
  status: NonNullable<T['status']>,
): Promise<boolean> {
  if (sameJson(object.status ?? {}, status)) return false;
  const writeOver = async ({ metadata }: T): Promise<T | undefined> => {
    try {
      return await client.setStatus(cache.resource, object, status, metadata.resourceVersion);
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      const live = await client.get(cache.resource, metadata);
      if (!live) return undefined;
      const isNewer = live.metadata.resourceVersion !== metadata.resourceVersion;
      if (isNewer && sameJson(live.status ?? {}, object.status ?? {})) return writeOver(live);
      cache.remember(live);
      throw error;
    }
  };
  const updated = await writeOver(object).catch(tolerate(404));
  if (updated) cache.remember(updated);
  return updated !== undefined;
}

/** Adds or removes a finalizer, if that changes anything. Conditional, because other controllers share the list. */
export async function setFinalizer<T extends KubeObject>(
  client: KubeClient,
  cache: Informer<T>,
  object: T,
  { finalizer, present }: { finalizer: string; present: boolean },
): Promise<T> {
  const { finalizers: before = [], resourceVersion } = object.metadata;
  if (before.includes(finalizer) === present) return object;
  const finalizers = present ? [...before, finalizer] : before.filter((other) => other !== finalizer);
  const patch = { metadata: { finalizers, resourceVersion } };
  const updated = await client.patch(cache.resource, object.metadata, patch).catch(tolerate(404));
  // Without its last finalizer the object may be gone, and must not come back into the cache.
  return updated && present ? cache.remember(updated) : (updated ?? object);
}
