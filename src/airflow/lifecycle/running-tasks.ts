import { queuesOf } from '../../api/airflow/executor.ts';
import { keyOf, type Pod } from '../../kube/objects.ts';
import { hasFinished } from '../../kube/pod-state.ts';
import type { RunningTask } from '../../programs/dag-server/protocol.ts';
import type { DagServerWatches } from '../dags/watches.ts';
import type { StepContext } from '../engine/context.ts';
import { isReused, type Component } from '../names.ts';

/** Leaves out finished pods: an evicted pod's object stays long after its Deployment has replaced it. */
export function alive(step: StepContext, component: Component): Pod[] {
  return step.pods(component).filter((pod) => !hasFinished(pod));
}

/** Pods that run many tasks, which show only in the database. */
export function sharedPods(step: StepContext): Pod[] {
  return [...alive(step, 'worker'), ...alive(step, 'task').filter(isReused)];
}

/** If the database can't be read, each shared pod stands in for its tasks. */
export async function runningTasks(step: StepContext, dagServers: DagServerWatches): Promise<RunningTask[]> {
  // Reused pods come and go, and a task's id must stay the same meanwhile.
  const mayShare =
    sharedPods(step).length > 0 || [...queuesOf(step.cluster).values()].some(({ reuse }) => reuse);
  const known = mayShare && (await dagServers.runningTasks(keyOf(step.cluster.metadata)));
  return known || [...alive(step, 'task'), ...alive(step, 'worker')].map(taskOf);
}

export function taskOf({ metadata: { name, annotations = {} } }: Pod): RunningTask {
  return { id: name, name: annotations.task_id ? `${annotations.dag_id}.${annotations.task_id}` : name };
}
