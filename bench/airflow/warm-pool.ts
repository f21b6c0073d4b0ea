// Bringing Plenum's task pods back to how they are when nothing has run for a long time.
import { componentOf } from '../../src/api/labels.ts';
import type { Pod } from '../../src/kube/objects.ts';
import { hasFinished, isServing } from '../../src/kube/pod-state.ts';
import { pods } from '../../src/kube/resources.ts';
import type { Bench } from '../benchmark.ts';
import type { Watched } from '../watched.ts';
import { isStopping, runsTask } from './system.ts';

const isWarm = (pod: Pod): boolean => componentOf(pod) === 'warm';

/** Under `reuse`, a pod that has been given tasks. It waits minutes for more, and counts toward `warmPods`. */
function isClaimed(pod: Pod): boolean {
  const { dag_id, 'plenum.dev/scheduler': scheduler } = pod.metadata.labels ?? {};
  return componentOf(pod) === 'task' && scheduler !== undefined && dag_id === undefined && !hasFinished(pod);
}

async function remove({ client }: Bench, some: Pod[]): Promise<void> {
  await Promise.all(some.map(({ metadata }) => client.delete(pods, metadata, { gracePeriodSeconds: 2 })));
}

export async function settlePool(bench: Bench, { cache, until }: Watched<Pod>, size: number): Promise<void> {
  const wanted = (): number => Math.max(0, size - cache.all().filter(isClaimed).length);
  await until(() => !cache.all().some(runsTask), bench.signal);

  // The pool would shrink by itself, but half a minute later. Deleting only once can't start a fight with it.
  const warm = cache.all().filter((pod) => isWarm(pod) && !isStopping(pod));
  const readyFirst = warm.toSorted((a, b) => Number(isServing(b)) - Number(isServing(a)));
  await remove(bench, readyFirst.slice(wanted()));

  await until(() => {
    const left = cache.all().filter(isWarm);
    const isBusy = cache.all().some((pod) => runsTask(pod) || isStopping(pod));
    return !isBusy && left.length === wanted() && left.every(isServing);
  }, bench.signal);
}

export async function resetPool(bench: Bench, watch: Watched<Pod>, size: number): Promise<void> {
  await remove(bench, watch.cache.all().filter(isClaimed));
  await watch.until(() => !watch.cache.all().some(isClaimed), bench.signal);
  await settlePool(bench, watch, size);
}
