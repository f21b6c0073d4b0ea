import { commandFor } from '../airflow/cluster.ts';
import { airflowOf, type AirflowApi } from '../airflow/rest.ts';
import { Failure } from '../failure.ts';
import type { Session } from '../session.ts';
import { abridged, count } from '../terminal.ts';
import { waitFor } from '../wait.ts';
import { Holds } from './holds.ts';
import { formatEntry, type LogEntry } from './log-format.ts';
import { auditEntry, getRun, tasksOf } from './lookup.ts';
import {
  hasEnded,
  instancePath,
  nameOf,
  runPath,
  type DagRun,
  type RunRef,
  type TaskInstance,
} from './model.ts';
import { lastOf, TaskLog, whyNotKept } from './task-log.ts';

export interface TaskLogOptions {
  dag: string;
  task: string;
  run?: string;
  mapIndex?: number;
  try?: number;
  follow?: boolean;
  tail?: number;
}

/** Between these, one try may run several times. */
const underWay = [
  null,
  'scheduled',
  'queued',
  'running',
  'restarting',
  'deferred',
  'up_for_reschedule',
  'awaiting_input',
];

export async function taskLogs(session: Session, name: string, options: TaskLogOptions): Promise<void> {
  const { output, progress } = session;
  const airflow = await airflowOf(session, name);
  const { cluster } = airflow;
  const run = await getRun(airflow, options.dag, options.run);
  const task = await chooseTry(session, airflow, run, options);
  progress.note(`${nameOf(task)}, try ${task.try_number}, in the run ${run.dag_run_id}`);

  const log = new TaskLog(airflow, task);
  let { tail } = options;
  const print = async (entries: AsyncIterable<LogEntry>): Promise<void> => {
    for await (const entry of tail === undefined ? entries : await lastOf(entries, tail))
      await output.item(entry, () => `${formatEntry(entry)}\n`);
    tail = undefined;
  };
  const latest = await untilDone(async () => {
    const now = await getTry(airflow, task);
    const goesOn = underWay.includes(now.state);
    await print(goesOn ? log.newEntries() : log.remainingEntries(now.end_date));
    return goesOn && options.follow ? undefined : now;
  });

  const death = await auditEntry(airflow, latest, 'task died');
  if (death) progress.event('bad', death);
  if (!log.isEmpty || underWay.includes(latest.state)) return;
  throw new Failure(
    [`Airflow has no log of try ${task.try_number} of ${nameOf(task)}.`, ...log.sources].join('\n'),
    whyNotKept(cluster) ?? `\`${commandFor(cluster, 'status')}\` shows whether logs are stored.`,
  );
}

/** A mapped task has one instance until it is expanded, which then stands for the one that is wanted. */
async function getTask(
  airflow: AirflowApi,
  run: RunRef,
  { task: id, mapIndex }: TaskLogOptions,
): Promise<TaskInstance> {
  const named = await tasksOf(airflow, run, id);
  const chosen = named.filter(({ map_index }) => mapIndex === undefined || map_index === mapIndex);
  if (chosen[0] && chosen.length === 1) return chosen[0];
  if (named[0]?.map_index === -1 && named[0].state === null && named[0].try_number === 0) return named[0];
  if (named.length === 0) {
    const ids = [...new Set((await tasksOf(airflow, run)).map(({ task_id }) => task_id))].toSorted();
    throw new Failure(
      `The run ${run.dag_run_id} of ${run.dag_id} has no task "${id}".`,
      `It has: ${abridged(ids, 20).join(', ')}.`,
    );
  }
  const last = Math.max(...named.map(({ map_index }) => map_index));
  throw last < 0
    ? new Failure(`${id} is not mapped in this run.`, 'Leave out --map-index.')
    : new Failure(`${id} is mapped.`, `Choose one with --map-index, from 0 to ${last}.`);
}

/** The try that was asked for, or else the latest. With --follow, it waits for one that is yet to start. */
function chooseTry(
  session: Session,
  airflow: AirflowApi,
  ref: RunRef,
  options: TaskLogOptions,
): Promise<TaskInstance> {
  const { try: asked, follow } = options;
  let announced: string | undefined;
  return untilDone(async () => {
    const now = await getTask(airflow, ref, options);
    // A try gets its number when it is scheduled, and a cleared task has that of its last one.
    const isDue = now.state === null || now.state === 'up_for_retry';
    const wanted = asked ?? now.try_number + (follow && isDue ? 1 : 0);
    const isWaiting =
      wanted > now.try_number || (wanted === now.try_number && (await hasNotStarted(airflow, now)));
    if (wanted > 0 && !isWaiting) return { ...now, try_number: wanted };
    if (hasEnded(now)) {
      throw new Failure(
        `${nameOf(now)} has had ${count(now.try_number, 'try', 'tries')}, and its state is ${now.state}.`,
        `\`${commandFor(airflow.cluster, 'runs', now.dag_id, '--run', now.dag_run_id)}\` shows the run's tasks.`,
      );
    }
    const run = await airflow.call<DagRun>('GET', runPath(now));
    const hold = await new Holds(session, airflow).ofAny(run, [now]);
    const notYet = `Try ${Math.max(wanted, 1)} of ${nameOf(now)} has not started${hold ? `: ${hold}` : ''}.`;
    if (hasEnded(run)) throw new Failure(notYet, 'Its run has ended.');
    if (!follow) throw new Failure(notYet, 'Add --follow to wait for it.');
    if (notYet !== announced) session.progress.note(notYet);
    announced = notYet;
    return undefined;
  });
}

/** A task that was deferred or rescheduled is scheduled again within its try. A new try has the start of the one before. */
async function hasNotStarted(airflow: AirflowApi, task: TaskInstance): Promise<boolean> {
  const { state, start_date, try_number } = task;
  if (state !== 'scheduled' && state !== 'queued') return false;
  if (start_date === null) return true;
  if (try_number < 2) return false;
  const before = await airflow.find<TaskInstance>(`${instancePath(task)}/tries/${try_number - 1}`);
  return before?.start_date === start_date;
}

/** An earlier try is over, whatever state Airflow has kept of it. */
async function getTry(airflow: AirflowApi, task: TaskInstance): Promise<TaskInstance> {
  const { try_number: number } = task;
  const now = await airflow.call<TaskInstance>('GET', instancePath(task));
  if (now.try_number === number && now.state !== null) return now;
  const past = await airflow.find<TaskInstance>(`${instancePath(task)}/tries/${number}`);
  return { ...now, try_number: number, state: 'ended', end_date: past?.end_date ?? null };
}

function untilDone<T>(check: () => Promise<T | undefined>): Promise<T> {
  return waitFor(check, { everyMs: 1000 });
}
