import type { Stage } from '../stage.ts';
import type { Case } from './case.ts';

/** Waits for that many finished runs, which the scheduler makes. */
async function scheduledRuns(stage: Stage, count: number) {
  const observe = async () => ({
    runs: (await stage.runs()).map(
      (run: Record<string, string>) =>
        `${run.run_type} ${run.data_interval_start} ${run.data_interval_end} ${run.state}`,
    ) as string[],
  });
  await stage.until(
    async () => (await observe()).runs.filter((run) => run.endsWith('success')).length >= count,
  );
  return observe;
}

function schedule(name: string, about: string, count: number): Case {
  return { name, about, play: (stage) => stage.unpause().then(() => scheduledRuns(stage, count)) };
}

/** The DAG's only task is in a pool with no slots, so its run never ends by itself. */
async function heldRun(stage: Stage) {
  const { pools } = await stage.api('GET', '/pools');
  if (!pools.some(({ name }: { name: string }) => name === 'closed'))
    await stage
      .api('POST', '/pools', { name: 'closed', slots: 0 })
      .catch(() => stage.api('GET', '/pools/closed'));
  await stage.trigger();
  const observe = async () => ({ callbacks: await stage.subjects(stage.name) });
  await stage.until(async () => (await observe()).callbacks.length > 0);
  return observe;
}

export const time: Case[] = [
  { name: 'sensors', about: 'Sensors that poke, reschedule and defer' },
  { name: 'run_timeout', about: '`dagrun_timeout`, and the DAG’s failure callback', play: heldRun },
  schedule('catch_up', 'Catching up, across a change of the clocks', 3),
  schedule('timetable', 'A timetable of events', 2),
  {
    name: 'backfill',
    about: 'A backfill',
    async play(stage) {
      await stage.unpause();
      const range = { from_date: '2024-03-02T00:00:00Z', to_date: '2024-03-04T00:00:00Z' };
      await stage.api('POST', '/backfills', { dag_id: 'backfill', ...range });
      return scheduledRuns(stage, 3);
    },
  },
  {
    name: 'assets',
    about: 'A run that an asset triggers',
    async play(stage) {
      await stage.unpause('asset_consumer');
      await (await stage.trigger({ dag: 'asset_producer' })).end();
      const id = await stage.until(async () => (await stage.runs('asset_consumer'))[0]?.dag_run_id);
      const run = stage.run(id, 'asset_consumer');
      await run.end();
      return run.observe;
    },
  },
  {
    name: 'human',
    about: 'A person’s approval',
    async play(stage) {
      const run = await stage.trigger();
      await run.reaches('ask', 'deferred', 'awaiting_input');
      await stage.api('PATCH', `${run.taskPath('ask')}/-1/hitlDetails`, { chosen_options: ['Approve'] });
      await run.end();
      // The XCom names the person and the time.
      return async () => ({
        ...(await run.observe()),
        tasks: { approved: (await run.observe()).tasks.approved },
      });
    },
  },
  { name: 'async_deadline', about: 'A deadline’s callback, in the triggerer', play: heldRun },
  {
    name: 'connection_test',
    about: 'A connection’s test, queued for the executor',
    only: { since: '3.3' },
    alone: true,
    async play({ api, until }) {
      const connection = {
        conn_type: 'smtp',
        host: 'mail',
        port: 2525,
        extra: '{"disable_tls":true,"disable_ssl":true}',
      };
      const { token } = await api('POST', '/connections/enqueue-test', {
        connection_id: 'tried',
        ...connection,
      });
      const headers = { 'airflow-connection-test-token': token };
      const observe = async () => ({
        state: (await api('GET', '/connections/enqueue-test', undefined, headers)).state,
      });
      await until(async () => ['success', 'failed'].includes((await observe()).state));
      return observe;
    },
  },
  {
    name: 'sync_deadline',
    about: 'A deadline’s callback, through the executor',
    only: { since: '3.3' },
    alone: true,
    play: heldRun,
  },
];
