// The shared cluster under Celery. test/full-shared/celery-rollouts.test.ts changes it while it works.
import { randomUUID } from 'node:crypto';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { probeDags } from '../support/airflow.ts';
import { localCluster } from '../support/local-cluster.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';

let team: SharedAirflow;

const routed = `
import socket
from airflow.sdk import dag, task

@dag(schedule=None, is_paused_upon_creation=False)
def routed():
    @task(queue="heavy")
    def where():
        return socket.gethostname()

    where()

routed()

@dag(schedule=None, is_paused_upon_creation=False)
def stranded():
    @task(queue="nowhere")
    def waits():
        pass

    waits()

stranded()
`;
const group = { concurrency: 2 };
const spec = {
  executor: { celery: { workerGroups: { default: group, heavy: { ...group, queues: ['heavy'] } } } },
};

beforeAll(async () => {
  team = await sharedAirflow(await localCluster(), { dags: { ...probeDags, 'routed.py': routed }, spec });
});

test('each task goes to the group of its queue, and no log shows a token or the password', async () => {
  const [plain, heavy] = await Promise.all(
    ['single', 'routed'].map((dag) => team.trigger(dag, randomUUID())),
  );
  expect([await plain.end(), await heavy.end()]).toEqual(['success', 'success']);
  expect((await plain.xcom('look')).pod).toMatch(/^shared-worker-default-/);
  expect(await heavy.xcom('where')).toMatch(/^shared-worker-heavy-/);

  const logs =
    (await team.plenum('logs', 'shared', 'worker')) + (await team.plenum('logs', 'shared', 'scheduler'));
  expect(logs).toContain('Executing workload');
  expect(logs).not.toMatch(/eyJ[\w-]+\.[\w-]+/);
  expect(logs).not.toContain(await team.secret('broker', 'password'));
  expect(await team.kubectl('exec', 'deploy/shared-broker', '--', 'valkey-cli', 'ping')).toContain('NOAUTH');
});

test('the status names a task that waits on a queue that no group serves', async () => {
  const run = await team.trigger('stranded', randomUUID());
  // The database outlives this file, and another executor would run the task.
  onTestFinished(() => team.api('PATCH', run.path, { state: 'failed' }));
  expect(await team.reaches('QueuesServed', 'QueueNotServed')).toContain(
    '"stranded.waits" waits on the queue "nowhere"',
  );
  expect(await team.condition('Ready')).toMatchObject({ status: 'True' });
});
