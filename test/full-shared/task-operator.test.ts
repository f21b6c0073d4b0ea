// TaskOperator when things go wrong, and its example.
import { afterAll, beforeAll, describe, test } from 'vitest';
import { pods } from '../../src/kube/resources.ts';
import { soon } from '../support/airflow.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { counting, dagFiles, numbersIn, queuedRuns } from '../support/queued-runs.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';

let kubernetes: LocalKubernetes;
let cluster: SharedAirflow;
let runs: ReturnType<typeof queuedRuns>;

beforeAll(async () => {
  kubernetes = await localCluster();
  cluster = await sharedAirflow(kubernetes, {
    dags: dagFiles('test/shared/dags/queued.py', 'examples/task-operator/word_count.py'),
  });
  runs = queuedRuns(kubernetes, cluster);
});

afterAll(() => runs?.remove());

const statesOf = async (run) => (await run.submitted()).map(({ status }) => status.state);

describe.concurrent('tries', () => {
  test('a retry takes over the Task that is still going', async ({ expect }) => {
    const run = await runs.start('interrupted');
    await runs.openGate(await run.waitsFor());
    expect(await run.end()).toBe('success');
    expect((await run.task('work')).try_number).toBe(2);
    expect(await statesOf(run)).toEqual(['Succeeded']);
  });

  test('a retry after a failed Task submits a new one, and so does clearing a success', async ({
    expect,
  }) => {
    const run = await runs.start('flaky');
    expect(await run.end()).toBe('success');
    expect(await statesOf(run)).toEqual(['Failed', 'Succeeded']);
    await run.clear();
    await soon(async () => expect(await run.task('work')).toMatchObject({ try_number: 3, state: 'success' }));
    expect(await statesOf(run)).toEqual(['Failed', 'Succeeded', 'Succeeded']);
  });

  test("a failure gives the Task's reason, and the output of each of its attempts", async ({ expect }) => {
    const run = await runs.start('doomed');
    expect(await run.end()).toBe('failed');
    await soon(async () => expect(await run.log('work')).toMatch(/failed \(ContainerFailed\): [^{]*code 3/));
    const output = (await run.lines()).filter((line) => line.startsWith('from '));
    expect(output.map((line) => line.slice(-1)).toSorted()).toEqual(['1', '2']);
  });

  test('execution_timeout cancels the Task, and keeps its output', async ({ expect }) => {
    const run = await runs.start('overdue');
    expect(await run.end()).toBe('failed');
    expect(await statesOf(run)).toEqual(['Canceled']);
    await soon(async () => expect(await run.log('work')).toContain('execution_timeout (0:00:20) has passed'));
    expect((await run.lines()).filter((line) => line === 'begun')).toHaveLength(1);
  });

  test('a refused Task fails at once, and names the field', async ({ expect }) => {
    const run = await runs.start('misspelt');
    expect(await run.end()).toBe('failed');
    expect((await run.task('work')).try_number).toBe(1);
    await soon(async () => expect(await run.log('work')).toMatch(/refused the Task.*spec\.policy\.isolate/));
  });
});

test.concurrent(
  'a deferred task that is cleared or marked failed cancels its Task, and the pod goes',
  async ({ expect }) => {
    const run = await runs.start('endless');
    const first = await run.waitsFor(1);
    await run.clear();
    await runs.canceled(first);

    const second = await run.waitsFor(2);
    await run.markFailed();
    await runs.canceled(second);
    expect(await run.submitted()).toHaveLength(2);
  },
);

test.concurrent('the example maps over containers, and adds up their results', async ({ expect }) => {
  await soon(() => cluster.api('PATCH', '/dags/word_count', { is_paused: false }));
  const run = await runs.start('word_count');
  expect(await run.end()).toBe('success');
  expect(await run.xcom('total')).toBe(9);
  expect(await run.submitted()).toHaveLength(2);
});

test('a triggerer restart cancels only what was failed meanwhile, and repeats no line', async ({
  expect,
}) => {
  const [kept, failed] = await Promise.all([runs.start('chatty'), runs.start('endless')]);
  const [keptTask, failedTask] = await Promise.all([kept.waitsFor(), failed.waitsFor()]);
  await soon(async () => expect(numbersIn(await kept.lines())).toEqual(counting(20)));

  const [{ metadata: triggerer }] = await cluster.pods('triggerer');
  await kubernetes.client.delete(pods, triggerer);
  await soon(async () => expect(await kubernetes.client.get(pods, triggerer)).toBeUndefined());
  await failed.markFailed();
  await runs.canceled(failedTask);

  await soon(async () => expect(numbersIn(await kept.lines())).toEqual(counting(20)));
  await runs.openGate(keptTask);
  expect(await kept.end()).toBe('success');
  expect(await statesOf(kept)).toEqual(['Succeeded']);
  await soon(async () => expect(numbersIn(await kept.lines())).toEqual(counting(40)));
});
