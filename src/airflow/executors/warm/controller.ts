import type { AirflowCluster } from '../../../api/airflow/cluster.ts';
import { queuesOf } from '../../../api/airflow/executor.ts';
import { componentOf } from '../../../api/labels.ts';
import { tasks } from '../../../api/tasks/task.ts';
import { keyOf, refOf, type KubeObject, type Pod } from '../../../kube/objects.ts';
import { configMaps, events, limitRanges, pods, resourceQuotas } from '../../../kube/resources.ts';
import type { Runtime } from '../../../kube/runtime.ts';
import { podsOf, type ControllerContext } from '../../engine/context.ts';
import { clusterKeyOf, isReused } from '../../names.ts';
import { crowdedUntil } from './forecast.ts';
import { Pool, queueOf, type Rivals } from './pool.ts';
import { waitsForQuota, yieldUntil } from './quota.ts';

/** Keeps each cluster's warm pools full. It has its own work queue, so that a refill never waits for a slow step. */
export function startWarmPools(runtime: Runtime, controller: ControllerContext): void {
  const rivals: Rivals = {
    quotas: runtime.informer(resourceQuotas),
    limitRanges: runtime.informer(limitRanges),
    tasks: runtime.informer(tasks),
    failedCreates: runtime.informer(events, { fieldSelector: 'reason=FailedCreate' }),
    failedSchedulings: runtime.informer(events, { fieldSelector: 'reason=FailedScheduling' }),
  };
  const pools = new Map<string, Map<string, Pool>>();

  async function reconcile(key: string, cluster: AirflowCluster): Promise<{ requeueAfterMs?: number }> {
    // A queue that has left the spec has its pool until that is empty.
    const names = [...queuesOf(cluster).keys(), ...podsOf(controller, cluster, 'warm').map(queueOf)];
    const own = new Map(
      names.map((name) => [name, pools.get(key)?.get(name) ?? new Pool(controller, rivals, name)]),
    );
    pools.set(key, own);
    const spent = podsOf(controller, cluster, 'task').filter(isSpent);
    await Promise.all(spent.map(({ metadata }) => controller.client.delete(pods, metadata)));
    let due = Infinity;
    // In turn, so that each sees the quota that the one before has left.
    for (const pool of own.values()) due = Math.min(due, await pool.reconcile(cluster));
    return due < Infinity ? { requeueAfterMs: Math.max(1, due - controller.clock.now()) } : {};
  }

  const queue = runtime.queue('warm-pool', async (key) => {
    const cluster = controller.clusters.get(refOf(key));
    if (!cluster || cluster.metadata.deletionTimestamp) return void pools.delete(key);
    return cluster.spec.reconciliationPaused ? undefined : reconcile(key, cluster);
  });

  const wakeNamespace = ({ metadata }: KubeObject): void =>
    controller.clusters.indexed(metadata.namespace).forEach((cluster) => queue.add(keyOf(cluster.metadata)));

  controller.clusters.onChange(({ object }) => queue.add(keyOf(object.metadata)));
  controller.children.onChange((child) => child.kind === configMaps.kind && queue.add(clusterKeyOf(child)));
  controller.pods.onChange(({ object, previous }) => {
    const [was, is] = [previous && componentOf(previous), componentOf(object)];
    if (was === 'warm' && is === 'task') pools.get(clusterKeyOf(object))?.get(queueOf(object))?.noteClaim();
    if (was === 'warm' || is !== 'task' || isReused(object)) queue.add(clusterKeyOf(object));
  });
  rivals.quotas.onChange(({ object }) => wakeNamespace(object));
  rivals.limitRanges.onChange(({ object }) => wakeNamespace(object));
  rivals.failedCreates.onChange(({ object }) => yieldUntil(object) && wakeNamespace(object));
  rivals.failedSchedulings.onChange(({ object }) => crowdedUntil(object) && wakeNamespace(object));
  rivals.tasks.onChange(({ object, previous, current }) => {
    if (waitsForQuota(previous) !== waitsForQuota(current)) wakeNamespace(object);
  });
}

/** A reused pod that has ended well, or that only a sidecar keeps going. One that has failed stays, for its log. */
function isSpent(pod: Pod): boolean {
  const base = pod.status?.containerStatuses?.find(({ name }) => name === 'base');
  const hasEnded = Boolean(base?.state?.terminated) && !pod.metadata.deletionTimestamp;
  return isReused(pod) && hasEnded && (base?.state?.terminated?.exitCode === 0 || hasLiveSidecar(pod));
}

function hasLiveSidecar({ status }: Pod): boolean {
  return status?.containerStatuses?.some(({ state }) => !state?.terminated) ?? false;
}
