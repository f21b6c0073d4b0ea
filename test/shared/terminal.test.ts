// A DAG author's loop in the terminal. test/full-shared/terminal.test.ts has the rest.
import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { terminal, type Terminal } from '../support/terminal.ts';

let team: Terminal;
const id = `run:${randomUUID()}`;

beforeAll(async () => {
  team = await terminal();
});

test('a failed run ends with its last lines and its cause', async () => {
  const { code, stderr } = await team.plenum('run', 'mendable', '--run-id', id, '--wait');
  expect(code).toBe(1);
  expect(stderr).toMatch(/The last lines of load:[^]*try 1 of the broken code[^]*KeyError: 'price'/);
  expect(stderr).toContain('The task load failed: ValueError: the row has no price\n');
  expect(stderr).toContain(`plenum logs shared --dag mendable --task load --run ${id} -n shared`);
});

test('it is listed, with its tasks', async () => {
  const { stdout } = await team.plenum('runs', '--state', 'failed', '--since', '1h', '-o', 'json');
  expect(JSON.parse(stdout).items[0]).toMatchObject({ dag_id: 'mendable', dag_run_id: id, state: 'failed' });
  expect((await team.plenum('runs', 'mendable', '--state', 'success,running')).stdout).not.toContain(id);
  expect((await team.plenum('runs', 'mendable', '--run', id)).stdout).toMatch(
    /load +1 +failed[^]*report +0 +upstream_failed/,
  );
});

test('clearing it runs the mended code, and each try keeps its log', async () => {
  await team.mend();
  expect(await team.plenum('clear', 'mendable', '--latest-code', '--wait')).toMatchObject({ code: 0 });
  const log = async (...args: string[]) =>
    (await team.plenum('logs', '--dag', 'mendable', '--task', 'load', ...args)).stdout;
  expect(await log()).toContain('try 2 of the mended code');
  const first = await log('--run', id, '--try', '1');
  expect(first).toMatch(/^\d{4}-\S+Z INFO try 1 of the broken code .*résumé$/m);
  expect(first).toMatch(/File ".*terminal.py", line \d+, in load\nValueError: the row has no price/);
  expect(first).not.toContain('\x1b');
  expect((await team.plenum('clear', 'mendable')).stderr).toContain('has no failed task');
});

test('Airflow’s own CLI gives its output and its exit code', async () => {
  const listed = await team.plenum('airflow', '--', 'dags', 'list-runs', 'mendable', '-o', 'json');
  // Airflow prints its warnings on stdout too.
  expect(JSON.parse(listed.stdout.trim().split('\n').at(-1)!)).toContainEqual(
    expect.objectContaining({ run_id: id, state: 'success' }),
  );
  expect(await team.plenum('airflow', '--', 'no such; command')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("'no such; command'"),
  });
});
