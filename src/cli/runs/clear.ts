import { commandFor } from '../airflow/cluster.ts';
import { airflowOf } from '../airflow/rest.ts';
import { Failure } from '../failure.ts';
import type { Session } from '../session.ts';
import { abridged, plain } from '../terminal.ts';
import { awaitSuccess } from './follow.ts';
import { Holds } from './holds.ts';
import { getRun, tasksOf } from './lookup.ts';
import { hasEnded, nameOf, runPath, type DagRun } from './model.ts';

interface Options {
  run?: string;
  latestCode?: boolean;
  wait?: boolean;
  timeout?: number;
}

export async function clear(session: Session, name: string, dagId: string, options: Options): Promise<void> {
  const { output, progress } = session;
  await session.kubernetesToChange();
  const airflow = await airflowOf(session, name);
  const run = await getRun(airflow, dagId, options.run);
  const failed = (await tasksOf(airflow, run)).filter(
    ({ state }) => state === 'failed' || state === 'upstream_failed',
  );
  if (failed.length === 0) {
    throw new Failure(
      `The run ${run.dag_run_id} of ${dagId} has no failed task.`,
      `\`${commandFor(airflow.cluster, 'runs', dagId, '--state', 'failed')}\` lists the runs that failed. Choose one with --run.`,
    );
  }

  if (options.latestCode && !hasEnded(run) && airflow.cluster.status?.version?.startsWith('3.1.')) {
    throw new Failure(
      `Airflow 3.1 can't change the code of a run that is still going, so nothing was cleared.`,
      `Wait until the run ${run.dag_run_id} has ended, or leave out --latest-code.`,
    );
  }

  // Without the flag, Airflow's own settings decide on the version.
  const body = { dry_run: false, only_failed: true, run_on_latest_version: options.latestCode };
  const cleared = await airflow.call<DagRun>('POST', `${runPath(run)}/clear`, body);
  const names = failed.map(nameOf);
  const summary = plain(
    `Cleared ${abridged(names, 10).join(', ')} in the run ${run.dag_run_id} of ${dagId}.`,
  );
  if (options.wait) {
    progress.note(summary);
    return awaitSuccess(session, airflow, cleared, options.timeout ?? Infinity);
  }
  await output.result({ ...cleared, cleared: names }, () => summary);
  const hold = await new Holds(session, airflow).ofRun(cleared);
  if (hold) progress.event('warning', `It waits because ${hold}.`);
}
