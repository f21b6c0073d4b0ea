import { resultFinalizer } from '../../api/labels.ts';
import type { KubeClient } from '../../kube/client.ts';
import { tolerate } from '../../kube/errors.ts';
import type { Informer } from '../../kube/informer.ts';
import type { Pod } from '../../kube/objects.ts';
import { pathOf, pods } from '../../kube/resources.ts';
import { stopAnnotation, type PodStop } from './attempt-result.ts';

/** Marks a pod to be stopped. It is refused (409) if the pod has changed since, for it may have ended by itself. */
export async function markStopped(
  client: KubeClient,
  cache: Informer<Pod>,
  { metadata }: Pod,
  stop: PodStop,
): Promise<Pod> {
  const annotations = { [stopAnnotation]: JSON.stringify(stop) };
  return cache.remember(
    await client.patch(pods, metadata, {
      metadata: { annotations, resourceVersion: metadata.resourceVersion },
    }),
  );
}

export async function deletePod(
  client: KubeClient,
  { metadata }: Pod,
  gracePeriodSeconds?: number,
): Promise<void> {
  await client.delete(pods, metadata, { preconditions: { uid: metadata.uid }, gracePeriodSeconds });
}

/** Takes our finalizer off, whatever else has changed. */
export async function releasePod(client: KubeClient, { metadata }: Pod): Promise<void> {
  if (!metadata.finalizers?.includes(resultFinalizer)) return;
  await client
    .request({
      method: 'PATCH',
      path: pathOf(pods, metadata),
      headers: { 'content-type': 'application/strategic-merge-patch+json' },
      body: { metadata: { uid: metadata.uid, '$deleteFromPrimitiveList/finalizers': [resultFinalizer] } },
    })
    .catch(tolerate(404));
}
