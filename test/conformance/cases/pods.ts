import type { Stage } from '../stage.ts';
import type { Case } from './case.ts';

/** Waits until the pod that the DAG's KubernetesPodOperator launched is running. */
function launchedPodRuns({ until, livePods, name }: Stage) {
  const selector = `dag_id=${name},kubernetes_pod_operator=True`;
  return until(async () => (await livePods(selector)).some(({ status }) => status?.phase === 'Running'));
}

const only = { executor: 'kubernetes' } as const;

export const pods: Case[] = [
  { name: 'pod_operator', about: 'KubernetesPodOperator with an XCom, attended and deferred' },
  {
    name: 'pod_operator_evicted',
    about: 'The eviction of a task that attends its KubernetesPodOperator',
    only,
    async play(stage) {
      const run = await stage.trigger();
      await launchedPodRuns(stage);
      const { hostname: own } = await stage.api('GET', run.taskPath('work'));
      const ref = ['-n', stage.namespace, 'logs', own];
      await stage.until(async () => /\] step/.test((await stage.kubernetes.kubectl(ref)).stdout));
      await stage.evict(own);
      await run.end();
      return run.observe;
    },
  },
  {
    name: 'pod_operator_marked_failed',
    about: 'Marking a deferred KubernetesPodOperator as failed',
    async play(stage) {
      const run = await stage.trigger();
      await launchedPodRuns(stage);
      await run.reaches('work', 'deferred');
      await stage.api('PATCH', run.taskPath('work'), { new_state: 'failed' });
      await run.end();
      return run.observe;
    },
  },
  { name: 'pod_override', about: '`pod_override`, with its own labels, volumes and `PYTHONPATH`', only },
  { name: 'sidecar', about: 'A sidecar that outlives the task', only, alone: true },
  {
    name: 'pod_template_file',
    about: '`pod_template_file`, beside the DAG and in `plugins`',
    only,
    alone: true,
  },
];
