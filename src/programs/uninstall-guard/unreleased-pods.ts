import { labels, resultFinalizer } from '../../api/labels.ts';
import type { KubeClient } from '../../kube/client.ts';
import type { Pod } from '../../kube/objects.ts';
import { pods } from '../../kube/resources.ts';

/** The metadata of the pods, in every namespace, that can't go until the operator releases them. */
export async function unreleasedPods(client: KubeClient): Promise<Pod[]> {
  const labelled = await client.list(pods, { labelSelector: labels.task, metadataOnly: true });
  return labelled.filter(({ metadata }) => metadata.finalizers?.includes(resultFinalizer));
}
