// A task sends a request again if the answer is late, while the API server may still be at work on the first.
import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { soon } from '../support/airflow.ts';
import { localCluster } from '../support/local-cluster.ts';
import { dagFiles } from '../support/queued-runs.ts';
import { sharedAirflow } from '../support/shared-airflow.ts';

/** By table, the rows whose first insert ends only once its repeat is waiting for it. */
const repeated = {
  rendered_task_instance_fields: "NEW.task_id = 'renders'",
  xcom: "NEW.task_id = 'returns'",
  task_map: "NEW.task_id = 'lists'",
  variable: "NEW.key LIKE 'delayed-%'",
};

const delays = `
  CREATE SCHEMA delays;
  CREATE FUNCTION delays.until_repeated() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF nextval('delays.' || TG_TABLE_NAME) > 1 THEN RETURN NULL; END IF;
    FOR _ IN 1..3000 LOOP
      PERFORM pg_sleep(0.1), pg_stat_clear_snapshot();
      PERFORM FROM pg_stat_activity
        WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid)) AND query LIKE 'INSERT INTO ' || TG_TABLE_NAME || '%';
      IF FOUND THEN RETURN NULL; END IF;
    END LOOP;
    RAISE 'The insert was never repeated';
  END $$;
  CREATE FUNCTION delays.for_10_seconds() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    PERFORM pg_sleep(10);
    RETURN NULL;
  END $$;
  CREATE TRIGGER delay AFTER INSERT ON dag_run FOR EACH ROW
    WHEN (NEW.dag_id = 'delayed_child') EXECUTE FUNCTION delays.for_10_seconds();
  ${Object.entries(repeated)
    .map(
      ([table, rows]) => `
        CREATE SEQUENCE delays.${table};
        CREATE TRIGGER delay AFTER INSERT ON ${table} FOR EACH ROW
          WHEN (${rows}) EXECUTE FUNCTION delays.until_repeated();`,
    )
    .join('')}`;

test('a write that is slow, or collides with its own repeat, fails no task', async ({ onTestFinished }) => {
  const team = await sharedAirflow(await localCluster(), {
    dags: dagFiles('test/full-shared/dags/delayed.py'),
  });
  onTestFinished(async () => {
    await team.sql('DROP SCHEMA IF EXISTS delays CASCADE');
  });
  await team.sql(delays);

  const id = randomUUID();
  const run = await team.trigger('delayed', id);
  await run.end();
  for (const task of ['renders', 'returns', 'lists', 'sets', 'triggers']) {
    const log = await soon(() => run.log(task));
    expect.soft((await run.task(task)).state, `${task}: ${log}`).toBe('success');
  }
  expect(await run.end()).toBe('success');
  expect((await run.task('renders')).rendered_fields.op_args).toEqual([id]);
  expect(await run.xcom('returns')).toBe('returned');
  expect(await team.api('GET', `/variables/delayed-${id}`)).toMatchObject({ value: 'set' });
  expect(await team.api('GET', `/dags/delayed_child/dagRuns/${id}`)).toMatchObject({ state: 'queued' });
  // A true duplicate is still refused.
  expect((await run.task('same_date')).state).toBe('skipped');
  const delayedTables =
    "SELECT sequencename FROM pg_sequences WHERE schemaname = 'delays' AND last_value > 0";
  expect((await team.sql(delayedTables)).split('\n').toSorted()).toEqual(Object.keys(repeated).toSorted());
});
