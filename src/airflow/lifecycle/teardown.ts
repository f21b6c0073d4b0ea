import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { keyOf } from '../../kube/objects.ts';
import { pods, volumeClaims } from '../../kube/resources.ts';
import { releaseBuckets } from '../buckets/records.ts';
import { StepContext, type ControllerContext } from '../engine/context.ts';
import { isForTask } from '../names.ts';
import { shortenGracePeriod } from './drain.ts';
import { releaseRetained } from './retention.ts';

/** Deletes all that a cluster doesn't retain. Returns true only once that is gone, so that the name can be reused at once. */
export async function tearDown(controller: ControllerContext, cluster: AirflowCluster): Promise<boolean> {
  const key = keyOf(cluster.metadata);
  const step = new StepContext(controller, cluster, 'Deleting');
  if (!(await releaseRetained(step))) return false;
  await controller.children.prune(cluster, () => true);

  const remaining = controller.pods.indexed(key);
  const tasks = remaining.filter((pod) => isForTask(pod) && !pod.metadata.deletionTimestamp);
  await Promise.all([
    ...tasks.map(({ metadata }) => controller.client.delete(pods, metadata)),
    // They would wait an hour for tasks that have no API server left to report to.
    ...step.pods('worker').map((pod) => shortenGracePeriod(controller, pod)),
  ]);
  if (remaining.length > 0 || controller.children.of(cluster, volumeClaims).length > 0) return false;

  await releaseBuckets(controller, cluster);
  return true;
}
