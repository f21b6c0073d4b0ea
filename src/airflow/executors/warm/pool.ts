import type { AirflowCluster } from '../../../api/airflow/cluster.ts';
import { warmPodsWanted } from '../../../api/airflow/components.ts';
import type { Task } from '../../../api/tasks/task.ts';
import { backoffMs } from '../../../kube/clock.ts';
import { hasStatus, tolerate } from '../../../kube/errors.ts';
import type { EventInput } from '../../../kube/events.ts';
import type { Informer } from '../../../kube/informer.ts';
import type { Event, LimitRange, Pod, PodTemplate, ResourceQuota } from '../../../kube/objects.ts';
import { podProblem } from '../../../kube/pod-problem.ts';
import { isServing } from '../../../kube/pod-state.ts';
import { rereadQuotas } from '../../../kube/reread-quotas.ts';
import { configMaps, pods } from '../../../kube/resources.ts';
import { podsOf, type ControllerContext } from '../../engine/context.ts';
import { childName } from '../../names.ts';
import { warmPoolReasons } from '../reasons.ts';
import { planPool } from './plan.ts';
import { readPoolFiles, revisionLabel } from './pool-files.ts';
import { roomFor, waitsForQuota, yieldUntil } from './quota.ts';

/** The caches that show whether others need a namespace's quota. All are indexed by namespace. */
export interface QuotaDemand {
  quotas: Informer<ResourceQuota>;
  limitRanges: Informer<LimitRange>;
  tasks: Informer<Task>;
  failedCreates: Informer<Event>;
}

/** About as long as a claimed pod takes to reach its task's first line. A new pod beside it would slow that down. */
const headStartMs = 250;
const longestBackoffMs = 5 * 60_000;

/** One cluster's warm pods. It keeps only its timers and its last Event in memory, so a restart loses nothing else. */
export class Pool {
  readonly #controller: ControllerContext;
  readonly #demand: QuotaDemand;
  #backoff = { revision: '', count: 0, until: 0 };
  #headStartUntil = 0;
  #lastEventMessage: string | undefined;

  constructor(controller: ControllerContext, demand: QuotaDemand) {
    this.#controller = controller;
    this.#demand = demand;
  }

  noteClaim(): void {
    // Later claims don't prolong it, or a stream of them would empty the pool.
    const now = this.#controller.clock.now();
    if (now > this.#headStartUntil + headStartMs) this.#headStartUntil = now + headStartMs;
  }

  async reconcile(cluster: AirflowCluster): Promise<{ requeueAfterMs?: number }> {
    const { children, clock } = this.#controller;
    const { namespace } = cluster.metadata;
    const { quotas, limitRanges, tasks, failedCreates } = this.#demand;
    const { template, obstacle } = readPoolFiles(
      children.get(cluster, configMaps, childName(cluster, 'task-template')),
    );
    const revision = template?.metadata?.labels?.[revisionLabel] ?? '';
    if (revision !== this.#backoff.revision) this.#backoff = { revision, count: 0, until: 0 };

    const yieldMs = Math.max(0, ...failedCreates.indexed(namespace).map(yieldUntil)) - clock.now();
    const givesWay =
      quotas.indexed(namespace).length > 0 && (yieldMs > 0 || tasks.indexed(namespace).some(waitsForQuota));
    const { remove, add, crashed } = planPool({
      pods: podsOf(this.#controller, cluster, 'warm'),
      wanted: template && !givesWay ? warmPodsWanted(cluster) : 0,
      revision,
      room: template ? roomFor(template.spec, quotas.indexed(namespace), limitRanges.indexed(namespace)) : 0,
    });

    if (obstacle)
      this.#recordOnce(cluster, {
        type: 'Warning',
        reason: warmPoolReasons.NoWarmPods.name,
        message: obstacle,
      });
    if (givesWay && remove.length > 0) {
      const message = 'The warm pods give way to work that waits for quota.';
      this.#recordOnce(cluster, { type: 'Normal', reason: warmPoolReasons.WarmPodsGaveWay.name, message });
    }
    if (crashed[0]) this.#recordFailure(cluster, exitMessage(crashed[0]));
    await Promise.all(remove.map((pod) => this.#remove(pod)));

    if (givesWay) return yieldMs > 0 ? { requeueAfterMs: yieldMs } : {};
    if (!template || add === 0 || !this.#runsTasks(cluster)) return {};
    const waitMs = Math.max(this.#backoff.until, this.#headStartUntil) - clock.now();
    return waitMs > 0 ? { requeueAfterMs: waitMs } : this.#add(cluster, template, add);
  }

  /** Before the cluster can run tasks, warm pods would only take CPU from the components that are starting. */
  #runsTasks(cluster: AirflowCluster): boolean {
    return (['scheduler', 'api-server'] as const).every((component) =>
      podsOf(this.#controller, cluster, component).some(isServing),
    );
  }

  async #add(
    cluster: AirflowCluster,
    { metadata, spec }: PodTemplate,
    count: number,
  ): Promise<{ requeueAfterMs?: number }> {
    const { client, clock, pods: cache } = this.#controller;
    const { name, namespace } = cluster.metadata;
    const pod = { metadata: { ...metadata, namespace, name: '', generateName: `${name}-task-` }, spec };
    try {
      for (let made = 0; made < count; made++) cache.remember(await client.create(pods, pod));
      await rereadQuotas(client, this.#demand.quotas, namespace);
      return {};
    } catch (error) {
      if (!hasStatus(error, 400, 403, 422)) throw error;
      this.#recordFailure(cluster, `Kubernetes refuses a warm pod: ${error.message}`);
      return { requeueAfterMs: this.#backoff.until - clock.now() };
    }
  }

  /** A conflict means that the pod has changed, perhaps by a claim. That change causes another reconcile. */
  async #remove({ metadata }: Pod): Promise<void> {
    const { uid, resourceVersion } = metadata;
    await this.#controller.client
      .delete(pods, metadata, { preconditions: { uid, resourceVersion }, gracePeriodSeconds: 2 })
      .catch(tolerate(409));
  }

  #recordFailure(cluster: AirflowCluster, cause: string): void {
    const now = this.#controller.clock.now();
    const { revision, count: before, until } = this.#backoff;
    // Pods that were made together and fail together count once.
    if (now < until) return;
    const count = now > until + longestBackoffMs ? 1 : before + 1;
    this.#backoff = {
      revision,
      count,
      until: now + backoffMs(count, { firstMs: 1000, longestMs: longestBackoffMs }),
    };
    this.#recordOnce(cluster, {
      type: 'Warning',
      reason: warmPoolReasons.WarmPodFailed.name,
      message: `${cause} Tasks get new pods meanwhile.`,
    });
  }

  #recordOnce(cluster: AirflowCluster, event: EventInput): void {
    if (event.message !== this.#lastEventMessage) this.#controller.events.record(cluster, event);
    this.#lastEventMessage = event.message;
  }
}

function exitMessage(pod: Pod): string {
  return (
    podProblem(pod)?.message ?? `Pod ${pod.metadata.name} ended while it waited. ${pod.status?.message ?? ''}`
  );
}
