import type { AirflowCluster } from '../api/airflow/cluster.ts';
import { annotations } from '../api/labels.ts';
import { sameJson } from '../kube/json.ts';
import type { Pod } from '../kube/objects.ts';
import { hasFinished } from '../kube/pod-state.ts';
import { isForTask } from './names.ts';

/** Whether a pod's change is worth a reconcile of its cluster. Each task causes several, and few matter. */
export function concernsSteps(
  cluster: AirflowCluster | undefined,
  before: Pod | undefined,
  after: Pod | undefined,
): boolean {
  const pod = after ?? before;
  if (pod && isForTask(pod)) {
    // A serving cluster waits for no task, and only has to delete finished pods in time.
    const isServing =
      cluster?.status?.phase === 'Ready' && !cluster.status.drain && !cluster.metadata.deletionTimestamp;
    return (
      before?.status?.phase !== after?.status?.phase &&
      (!isServing || (after !== undefined && hasFinished(after)))
    );
  }
  const forecastOf = (each: Pod | undefined) => each?.metadata.annotations?.[annotations.forecast];
  const isOnlyForecast =
    forecastOf(before) !== forecastOf(after) &&
    sameJson(before?.status, after?.status) &&
    before?.metadata.deletionTimestamp === after?.metadata.deletionTimestamp;
  return !isOnlyForecast;
}
