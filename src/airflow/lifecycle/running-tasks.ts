import { keyOf, type Pod } from '../../kube/objects.ts';
import { hasFinished } from '../../kube/pod-state.ts';
import type { RunningTask } from '../../programs/dag-server/protocol.ts';
import type { DagServerWatches } from '../dags/watches.ts';
import type { StepContext } from '../engine/context.ts';
import type { Component } from '../names.ts';

/** Leaves out finished pods: an evicted pod's object stays long after its Deployment has replaced it. */
export function alive(step: StepContext, component: Component): Pod[] {
  return step.pods(component).filter((pod) => !hasFinished(pod));
}

/** A worker's tasks show only in the database. If that can't be read, each worker stands in for its tasks. */
export async function runningTasks(step: StepContext, dagServers: DagServerWatches): Promise<RunningTask[]> {
  const [pods, workers] = [alive(step, 'task'), alive(step, 'worker')];
  const known = workers.length > 0 && (await dagServers.runningTasks(keyOf(step.cluster.metadata)));
  return known || [...pods, ...workers].map(taskOf);
}

export function taskOf({ metadata: { name, annotations = {} } }: Pod): RunningTask {
  return { id: name, name: annotations.task_id ? `${annotations.dag_id}.${annotations.task_id}` : name };
}
