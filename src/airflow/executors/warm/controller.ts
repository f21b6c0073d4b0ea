import { componentOf } from '../../../api/labels.ts';
import { tasks } from '../../../api/tasks/task.ts';
import { keyOf, refOf, type KubeObject } from '../../../kube/objects.ts';
import { configMaps, events, limitRanges, resourceQuotas } from '../../../kube/resources.ts';
import type { Runtime } from '../../../kube/runtime.ts';
import type { ControllerContext } from '../../engine/context.ts';
import { clusterKeyOf } from '../../names.ts';
import { Pool, type QuotaDemand } from './pool.ts';
import { waitsForQuota, yieldUntil } from './quota.ts';

/** Keeps each cluster's warm pool full. It has its own work queue, so that a refill never waits for a slow step. */
export function startWarmPools(runtime: Runtime, controller: ControllerContext): void {
  const demand: QuotaDemand = {
    quotas: runtime.informer(resourceQuotas),
    limitRanges: runtime.informer(limitRanges),
    tasks: runtime.informer(tasks),
    failedCreates: runtime.informer(events, { fieldSelector: 'reason=FailedCreate' }),
  };
  const pools = new Map<string, Pool>();
  const queue = runtime.queue('warm-pool', async (key) => {
    const cluster = controller.clusters.get(refOf(key));
    if (!cluster || cluster.metadata.deletionTimestamp) return void pools.delete(key);
    if (cluster.spec.reconciliationPaused) return;
    const pool = pools.get(key) ?? new Pool(controller, demand);
    pools.set(key, pool);
    return pool.reconcile(cluster);
  });

  const wakeNamespace = ({ metadata }: KubeObject): void =>
    controller.clusters.indexed(metadata.namespace).forEach((cluster) => queue.add(keyOf(cluster.metadata)));

  controller.clusters.onChange(({ object }) => queue.add(keyOf(object.metadata)));
  controller.children.onChange((child) => child.kind === configMaps.kind && queue.add(clusterKeyOf(child)));
  controller.pods.onChange(({ object, previous }) => {
    const [was, is] = [previous && componentOf(previous), componentOf(object)];
    if (was === 'warm' && is === 'task') pools.get(clusterKeyOf(object))?.noteClaim();
    if (was === 'warm' || is !== 'task') queue.add(clusterKeyOf(object));
  });
  demand.quotas.onChange(({ object }) => wakeNamespace(object));
  demand.limitRanges.onChange(({ object }) => wakeNamespace(object));
  demand.failedCreates.onChange(({ object }) => yieldUntil(object) && wakeNamespace(object));
  demand.tasks.onChange(({ object, previous, current }) => {
    if (waitsForQuota(previous) !== waitsForQuota(current)) wakeNamespace(object);
  });
}
