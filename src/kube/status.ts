import type { KubeClient } from './client.ts';
import { tolerate } from './errors.ts';
import type { Informer } from './informer.ts';
import { sameJson } from './json.ts';
import type { KubeObject } from './objects.ts';

/** Writes the status only if it differs, and says whether it did. */
export async function updateStatus<T extends KubeObject & { status?: unknown }>(
  client: KubeClient,
  cache: Informer<T>,
  object: T,
  status: NonNullable<T['status']>,
): Promise<boolean> {
  if (sameJson(object.status ?? {}, status)) return false;
  const updated = await client.setStatus(cache.resource, object, status).catch(tolerate(404));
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
