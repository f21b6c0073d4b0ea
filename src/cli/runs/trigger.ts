import { dagSourcesOf } from '../../api/airflow/dags.ts';
import { commandFor, getCluster } from '../airflow/cluster.ts';
import type { AirflowApi } from '../airflow/rest.ts';
import { Failure } from '../failure.ts';
import type { Session } from '../session.ts';
import { count, duration, indent, plain } from '../terminal.ts';
import { waitFor } from '../wait.ts';
import { someDagIds } from './lookup.ts';
import { dagPath, type Dag, type DagRun } from './model.ts';
import { hasSchedule, runsDue } from './schedule.ts';

export interface Trigger {
  /** A JSON object. */
  conf?: string | undefined;
  runId?: string | undefined;
  /** Unpause it even if that starts its schedule. */
  unpause?: boolean | undefined;
  /** How long to wait for Airflow to know the DAG. */
  seconds: number;
}

// By default, the DAG processor parses every file this often.
const reparseMs = 30_000;

/** Starts a run once Airflow has parsed the DAG, and unpauses the DAG so that the run goes ahead. */
export async function triggerRun(
  session: Session,
  airflow: AirflowApi,
  dagId: string,
  { conf = '{}', runId, unpause, seconds }: Trigger,
): Promise<DagRun> {
  session.progress.step(`Looking for the DAG ${dagId}`);
  const dag = await awaitParsed(session, airflow, dagId, seconds);
  const due =
    dag.is_paused && hasSchedule(dag) ? count(await runsDue(airflow, dagId), 'scheduled run') : undefined;
  if (due && !unpause) {
    throw new Failure(
      `${dagId} is paused, and has the schedule "${plain(dag.timetable_summary ?? '')}". Unpausing it would start ${due} now, so nothing was triggered.`,
      'Add --unpause to start its schedule too.',
    );
  }

  const body = `{"logical_date":null,"dag_run_id":${JSON.stringify(runId ?? null)},"conf":${conf}}`;
  const answer = await airflow.send('POST', `${dagPath(dagId)}/dagRuns`, body);
  if (answer.status === 409 && runId) {
    throw new Failure(`${dagId} already has a run "${runId}".`, 'Choose another --run-id, or leave it out.');
  }
  if (answer.status >= 300) throw airflow.refusal(answer);
  if (dag.is_paused) {
    await airflow.call('PATCH', `${dagPath(dagId)}?update_mask=is_paused`, { is_paused: false });
    session.progress.note(due ? `Unpaused ${dagId}, which starts ${due}` : `Unpaused ${dagId}`);
  }
  return JSON.parse(answer.body) as DagRun;
}

async function awaitParsed(
  session: Session,
  airflow: AirflowApi,
  dagId: string,
  seconds: number,
): Promise<Dag> {
  const { cluster } = airflow;
  const startedAt = performance.now();
  let sources = dagSourcesOf(cluster);
  const importErrors = () => sources.flatMap(({ status }) => status?.importErrors ?? []);
  let known: string[] | undefined;

  const check = async () => {
    const dag = await airflow.find<Dag>(dagPath(dagId));
    sources = dagSourcesOf(await getCluster(session, cluster.metadata.name));
    if (dag && !dag.is_stale && !dag.has_import_errors) {
      const source = sources.find(({ name }) => name === dag.bundle_name)?.status;
      // Right after a sync, Airflow still has the code from before it.
      const behind = Date.parse(dag.last_parsed_time ?? '') < Date.parse(source?.syncedAt ?? '');
      if (!behind || performance.now() - startedAt > Math.min(reparseMs, seconds * 500)) return dag;
      session.progress.detail('Airflow has yet to parse the latest revision');
      return undefined;
    }
    known = await someDagIds(airflow);
    const broken = importErrors().map(({ file }) => file);
    const others = known.length > 0 ? `; it has ${known.join(', ')}` : '';
    const errors = broken.length > 0 ? `; it can't import ${broken.join(', ')}` : '';
    session.progress.detail(`Airflow has not parsed it yet${others}${errors}`);
    return undefined;
  };
  const timedOut = () => {
    const errors = importErrors().map(
      ({ file, message }) => `${file} can't be imported:\n${indent(message)}`,
    );
    return new Failure(
      [`Airflow has no DAG "${dagId}" after ${duration(seconds * 1000)}.`, ...errors].join('\n'),
      known?.length && errors.length === 0
        ? `It has: ${known.join(', ')}.`
        : `\`${commandFor(cluster, 'logs', 'dag-processor')}\` shows what it has read.`,
    );
  };
  return waitFor(check, { seconds, timedOut, everyMs: 500, progress: session.progress });
}
