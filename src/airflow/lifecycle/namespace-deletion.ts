// A namespace's deletion waits for its pods before it deletes anything else, and looks again only after half the longest
// grace period, or when the namespace changes. For a Celery worker that is hours.
import { componentOf } from '../../api/labels.ts';
import { tolerate } from '../../kube/errors.ts';
import type { Pod } from '../../kube/objects.ts';
import { namespaces } from '../../kube/resources.ts';
import type { Runtime } from '../../kube/runtime.ts';
import type { ControllerContext } from '../engine/context.ts';
import { shortenGracePeriod } from './drain.ts';

const workersGone = 'plenum.dev/workers-gone';

const isWorker = (pod: Pod): boolean => componentOf(pod) === 'worker';

/** Ends the workers of a namespace that is being deleted, whose API server has gone anyway, and then has it looked at. */
export function hurryNamespaceDeletions(runtime: Runtime, controller: ControllerContext): void {
  const { client, clusters, pods } = controller;
  const all = runtime.informer(namespaces, { metadataOnly: true });
  const queue = runtime.queue('namespace-deletion', async (name) => {
    const { metadata } = all.get({ name }) ?? {};
    if (!metadata?.deletionTimestamp) return;
    const workers = pods.all().filter((pod) => pod.metadata.namespace === name && isWorker(pod));
    await Promise.all(workers.map((pod) => shortenGracePeriod(controller, pod)));
    if (workers.length > 0 || metadata.annotations?.[workersGone]) return;
    const change = { metadata: { annotations: { [workersGone]: 'true' } } };
    await client.patch(namespaces, { name }, change, 'status').catch(tolerate(404));
  });

  pods.onChange(({ object }) => isWorker(object) && queue.add(object.metadata.namespace ?? ''));
  all.onChange(({ object: { metadata } }) => {
    if (clusters.indexed(metadata.name).some(({ spec }) => spec.executor?.celery)) queue.add(metadata.name);
  });
}
