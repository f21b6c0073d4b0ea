import { commandFor, getCluster } from './airflow/cluster.ts';
import { triggerRun } from './airflow/dag-run.ts';
import { failureOf, followRun } from './airflow/follow-run.ts';
import { requireUnpaused } from './airflow/forward.ts';
import { AirflowApi } from './airflow/rest.ts';
import type { Session } from './session.ts';

interface Options {
  wait?: boolean;
  unpause?: boolean;
  conf?: object;
  runId?: string;
  timeout?: number;
}

const parseSeconds = 120;

export async function run(session: Session, name: string, dagId: string, options: Options): Promise<void> {
  const { wait, unpause, conf, runId, timeout } = options;
  const { output, progress } = session;
  await session.kubernetesToChange();
  const cluster = await getCluster(session, name);
  requireUnpaused(cluster);

  const startedAt = performance.now();
  const airflow = new AirflowApi(session, cluster);
  const started = await triggerRun(session, airflow, cluster, dagId, {
    conf,
    runId,
    unpause,
    seconds: timeout ?? parseSeconds,
  });
  if (!wait) return output.result(started, () => `Started the run ${started.dag_run_id} of ${dagId}.`);

  const secondsLeft = (timeout ?? Infinity) - (performance.now() - startedAt) / 1000;
  const finished = await followRun(progress, airflow, started, secondsLeft);
  if (output.format) await output.data(finished);
  if (finished.state === 'failed') {
    const nextStep =
      cluster.spec.taskLogs?.type === 'none'
        ? "A task's log goes with its pod. Remove spec.taskLogs to keep it."
        : `The logs are in the UI: \`${commandFor(cluster, 'open')}\`.`;
    throw await failureOf(airflow, finished, nextStep);
  }
  if (!output.format) output.text(`The run ${finished.dag_run_id} of ${dagId} succeeded.`);
}
