import type { KubeClient } from './client.ts';
import type { Informer } from './informer.ts';
import type { ResourceQuota } from './objects.ts';

/** Call it after creating pods: admission has charged them to the quota, but the watch may lag. */
export async function rereadQuotas(
  client: KubeClient,
  byNamespace: Informer<ResourceQuota>,
  namespace: string | undefined,
): Promise<void> {
  if (byNamespace.indexed(namespace).length === 0) return;
  for (const quota of await client.list(byNamespace.resource, { namespace })) byNamespace.remember(quota);
}
