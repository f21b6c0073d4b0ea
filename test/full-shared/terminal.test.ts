// Live logs, what holds a task, and Airflow's CLI with input. test/shared/terminal.test.ts has the main loop.
import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { resourceQuotas } from '../../src/kube/resources.ts';
import { packagePath } from '../../src/package-root.ts';
import { soon } from '../support/airflow.ts';
import { terminal, type Terminal } from '../support/terminal.ts';

let team: Terminal;

beforeAll(async () => {
  team = await terminal();
});

const start = async (dag: string) => {
  const id = randomUUID();
  return { id, ...(await team.cluster.trigger(dag, id)) };
};
const holdOf = async (dag: string, id: string) =>
  JSON.parse((await team.plenum('runs', dag, '-o', 'json')).stdout).items.find((run) => run.dag_run_id === id)
    .held_by;
const expectHold = (dag: string, id: string, words: string) =>
  soon(async () => expect(await holdOf(dag, id)).toContain(words));

test('a followed log waits for its task, is live, and has each line once', async () => {
  await team.cluster.api('PATCH', '/dags/followed', { is_paused: true });
  const run = await start('followed');
  const task = ['--dag', 'followed', '--task', 'gated'];
  expect((await team.plenum('logs', ...task)).stderr).toContain('has not started: the DAG is paused');

  const child = spawn(packagePath('bin/plenum'), ['logs', 'shared', '-n', 'shared', ...task, '-f'], {
    env: team.kubernetes.env,
  });
  onTestFinished(() => void child.kill());
  const ended = once(child, 'close');
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (printed[name] += chunk));
  await soon(() => expect(printed.stderr).toContain('the DAG is paused'));
  await team.cluster.api('PATCH', '/dags/followed', { is_paused: false });
  await soon(() => expect(printed.stdout).toContain('before the gate'));
  expect(await run.task('gated')).toMatchObject({ state: 'running' });

  await run.open();
  expect(await ended).toEqual([0, null]);
  const own = ['before the gate', 'twice', 'twice', 'after the gate'];
  expect(printed.stdout.match(/(?<=INFO )(\w+ the gate|twice)$/gm)).toEqual(own);
  expect((await team.plenum('logs', ...task, '--tail', '1')).stdout).toMatch(/^.+\n$/);
});

test('a mapped task’s instances are told apart, and what is not there is named', async () => {
  expect(await team.plenum('run', 'mapped', '--wait')).toMatchObject({ code: 0 });
  const logs = (...args: string[]) => team.plenum('logs', '--dag', 'mapped', '--task', ...args);
  expect((await logs('each', '--map-index', '1')).stdout).toContain('the word is beta');
  expect((await logs('each')).stderr).toContain('--map-index, from 0 to 1');
  expect((await logs('each', '--map-index', '0', '--try', '2')).stderr).toContain('has had 1 try');
  expect((await logs('eahc')).stderr).toContain('It has: each.');
  expect((await logs('each', '--run', 'a/b?c')).stderr).toContain('has no run "a/b?c"');
  expect((await team.plenum('runs', 'mappde')).stderr).toMatch(/no DAG "mappde"[^]*mapped/);
});

test('a followed log waits for its task to be mapped', async () => {
  const run = await start('mapped_later');
  const task = ['--dag', 'mapped_later', '--task', 'each', '--map-index', '0'];
  expect((await team.plenum('logs', ...task)).stderr).toContain('has not started');
  const following = team.plenum('logs', ...task, '-f', '-o', 'json');
  await soon(async () => expect(await run.task('words')).toMatchObject({ state: 'running' }));
  await run.open();
  expect((await following).stdout).toContain('the word is one\u2028line');
});

test('a sensor that waits for its next poke has a log', async () => {
  await team.cluster.api('POST', '/pools', { name: 'sensors', slots: 1 });
  const run = await start('rescheduled');
  await soon(async () => expect((await run.task('poke')).start_date).not.toBeNull());
  await team.cluster.api('PATCH', '/pools/sensors', { pool: 'sensors', slots: 0, include_deferred: false });
  await soon(async () => expect(await run.task('poke')).toMatchObject({ state: 'scheduled' }));
  expect((await team.plenum('logs', '--dag', 'rescheduled', '--task', 'poke')).stdout).toContain('not yet');
  await team.cluster.api('PATCH', `/dags/rescheduled/dagRuns/${run.id}`, { state: 'failed' });
});

test('numbers in --conf arrive as they were written', async () => {
  await team.plenum('run', 'configured', '--wait', '--conf', '{"id": 1234567890123456789, "r": 1.0}');
  const { stdout } = await team.plenum('logs', '--dag', 'configured', '--task', 'show');
  expect(stdout).toContain("'id': 1234567890123456789");
  expect(stdout).toContain("'r': 1.0");
});

test('a pool that is missing, and then full, is named', async () => {
  const run = await start('pooled');
  await expectHold('pooled', run.id, 'the pool "narrow" does not exist');
  await team.cluster.edit({ pools: [{ name: 'narrow', slots: 1 }] });
  await soon(async () => expect(await run.task('gated')).toMatchObject({ state: 'running' }));
  expect(await holdOf('pooled', run.id)).toBeUndefined();

  const id = randomUUID();
  const waited = await team.plenum('run', 'pooled', '--run-id', id, '--wait', '--timeout', '20s');
  expect(waited.stderr).toContain('It waits because the pool "narrow" is full, with 1 slot');
  await Promise.all([
    run.open(),
    team.cluster.api('POST', '/variables', { key: `open-${id}`, value: 'yes' }),
  ]);
  expect(await run.end()).toBe('success');
});

test.each([
  ['one_run', 2, "the DAG's max_active_runs of 1"],
  ['one_task', 1, "the DAG's max_active_tasks of 1"],
  ['one_instance', 2, "the task's max_active_tis_per_dag"],
])('%s: the limit is named', async (dag, count, words) => {
  const runs = [];
  while (runs.length < count) runs.push(await start(dag));
  await soon(async () => expect((await team.plenum('runs', dag)).stdout).toContain(words));
  for (const run of runs) await run.open();
  for (const run of runs) expect(await run.end()).toBe('success');
});

test('a full quota is named', async () => {
  const { client } = team.kubernetes;
  const metadata = { namespace: 'shared', name: 'terminal' };
  onTestFinished(() => client.delete(resourceQuotas, metadata));
  await team.cluster.edit({ executor: { kubernetes: { warmPods: 0 } } });
  await team.cluster.reaches('Ready', 'Ready');
  await soon(async () => expect(await team.cluster.pods('warm')).toEqual([]));
  await client.apply(resourceQuotas, { metadata, spec: { hard: { pods: '1' } } });
  await soon(async () => expect((await client.get(resourceQuotas, metadata))?.status?.used).toBeDefined());

  const run = await start('followed');
  await expectHold('followed', run.id, 'exceeded quota: terminal');
  await client.delete(resourceQuotas, metadata);
  await run.open();
  expect(await run.end()).toBe('success');
});

const airflowWith = (input: string, ...args: string[]) =>
  team.kubernetes.plenum(['airflow', 'shared', '-n', 'shared', '--', ...args], input);

test('Airflow’s CLI reads piped input to its end', async () => {
  const [name, description] = [randomUUID(), 'é'.repeat(300_000)];
  const pools = JSON.stringify({ [name]: { slots: 3, description, include_deferred: false } });
  expect(await airflowWith(pools, 'pools', 'import', '/dev/stdin')).toMatchObject({ code: 0 });
  expect(await team.cluster.api('GET', `/pools/${name}`)).toMatchObject({ slots: 3, description });
});

test('Airflow’s CLI ends, though it leaves its input unread', async () => {
  expect(await airflowWith('x'.repeat(3_000_000), 'no-such-command')).toMatchObject({ code: 2 });
});

test('at a terminal, Airflow’s CLI has one too', async () => {
  const inTerminal = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';
  const command = [packagePath('bin/plenum'), 'airflow', 'shared', '-n', 'shared', '--', 'dags', 'list'];
  const { stdout } = await promisify(execFile)('python3', ['-c', inTerminal, ...command], {
    env: team.kubernetes.env,
  });
  // Only a terminal gets styles.
  expect(stdout).toContain('\x1b[1m');
  expect(stdout).toContain('mendable');
});

test('a pause that waits for a task is named as what holds the next run', async () => {
  const running = await start('followed');
  await soon(async () => expect(await running.task('gated')).toMatchObject({ state: 'running' }));
  await team.cluster.edit({ pause: true });
  await soon(async () => expect(await team.cluster.pods('scheduler')).toEqual([]));
  const waiting = await start('mapped');
  await expectHold('mapped', waiting.id, 'the cluster is paused');
  await team.cluster.edit({ pause: false });
  await running.open();
  expect([await running.end(), await waiting.end()]).toEqual(['success', 'success']);
});
