import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { hasFinished } from '../../kube/pod-state.ts';
import type { Rollout } from '../children/rollout.ts';
import { StepContext } from '../engine/context.ts';
import type { DrainState } from '../lifecycle/drain.ts';
import type { PodInputs } from '../pod/airflow-pod.ts';
import type { PodPart } from '../pod/base.ts';
import { applyBroker, applyWorkers, removeWorkersExcept } from './celery/executor.ts';
import { celerySchedulerPart } from './celery/worker-pod.ts';
import { applyKubernetesExecutor } from './kubernetes/executor.ts';
import { kubernetesSchedulerPart } from './kubernetes/task-pod.ts';
import { kubernetesExecutorRules, type ComponentRules } from './rights.ts';

/** What the components step needs of the cluster's executor. */
export interface Executor {
  schedulerPart: PodPart;
  rules: ComponentRules;
  /** Applies the executor's own objects, and removes the other executor's workers. */
  apply(step: StepContext, inputs: PodInputs, drain: DrainState | undefined): Promise<Rollout[]>;
}

export function executorOf(cluster: AirflowCluster): Executor {
  const celery = cluster.spec.executor?.celery;
  if (!celery) {
    return {
      schedulerPart: kubernetesSchedulerPart(cluster),
      rules: kubernetesExecutorRules(cluster),
      async apply(step, inputs) {
        await applyKubernetesExecutor(step, inputs);
        await removeWorkersExcept(step, {});
        return [];
      },
    };
  }
  return {
    schedulerPart: celerySchedulerPart(cluster),
    rules: {},
    async apply(step, inputs, drain) {
      // After a switch to Celery, task pods finish by themselves, and need their account until then.
      if (!step.pods('task').every(hasFinished)) await applyKubernetesExecutor(step, inputs);
      const broker = await applyBroker(step, { stopped: drain?.stops('broker') ?? false });
      // Stopped workers are removed rather than scaled to zero, which an autoscaler would undo.
      const groups = drain?.stops('workers') ? {} : celery.workerGroups;
      await removeWorkersExcept(step, groups);
      return [broker, ...(await applyWorkers(step, inputs, groups))];
    },
  };
}
